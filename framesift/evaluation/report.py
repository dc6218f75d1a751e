"""A run's tables and its plot."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..budget import DEFAULT_K, Budget
from ..runs import Record
from ..runs.plans import label
from .plan import PerThing, Plan
from .rates import Rate
from .summary import SamplerResults

Cell = Rate | str | None

SIGNIFICANT = "*"
WITHOUT_CLOSE_UPS = "{}, no close-ups"

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#7f7f7f", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv<>P"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Lay out a header and rows so that they also read well as plain text."""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def summary_text(records: Sequence[Record], plan: Plan) -> str:
    """Return each budget's measures and differences from the baseline, then any failures."""
    tables = [table for budget in plan.budgets for table in _tables(records, plan, budget)]
    errors = dict.fromkeys(record["error"] for record in records if "error" in record)
    failures = "\n".join(f"- {error}" for error in errors)
    return "\n\n".join(filter(None, [*tables, _notes(records, plan), failures]))


def _tables(records: Sequence[Record], plan: Plan, budget: Budget | PerThing) -> Iterator[str]:
    columns = {}
    close_up_gains = {}
    for sampler in map(label, plan.samplers):
        scores = SamplerResults.of(records, sampler, str(budget))
        columns[sampler] = dict(_measures(scores, budget))
        without = scores.without_close_ups()
        if without:
            answers = dict(_answer_measures(without))
            columns[WITHOUT_CLOSE_UPS.format(sampler)] = answers
            close_up_gains[sampler] = dict(_gains(columns[sampler], answers))
    yield _table(str(budget), columns)
    if plan.baseline in columns:
        baseline = columns.pop(plan.baseline)
        gains = {sampler: dict(_gains(column, baseline)) for sampler, column in columns.items()}
        yield _table(f"{budget}, less {plan.baseline}", gains)
    yield _table(f"{budget}, gain from close-ups", close_up_gains)


def _notes(records: Sequence[Record], plan: Plan) -> str:
    notes = ["Rates are percentages, with 95% intervals."]
    has_baseline = plan.baseline in map(label, plan.samplers) and len(plan.samplers) > 1
    if has_baseline or (plan.qa and plan.qa.close_ups == "both"):
        notes.append(
            f"Differences are paired by video; {SIGNIFICANT} marks one whose interval omits 0."
        )
    videos = len({record["video"] for record in records})
    failed = len({record["video"] for record in records if "error" in record})
    notes.append(f"{videos - failed} of {videos} videos were scored; {failed} failed.")
    return " ".join(notes)


def _table(title: str, columns: Mapping[str, Mapping[str, Cell]]) -> str:
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(str(column.get(name) or "") for column in columns.values())] for name in names]
    shown = [row for row in rows if any(row[1:])]
    return markdown_table([[title, *columns], *shown]) if shown else ""


def _gains(column: Mapping[str, Cell], baseline: Mapping[str, Cell]) -> Iterator[tuple[str, str]]:
    for name, rate in column.items():
        other = baseline.get(name)
        if isinstance(rate, Rate) and isinstance(other, Rate):
            gain = rate.minus(other)
            yield name, f"{gain} {SIGNIFICANT}" if gain.is_significant else str(gain)


def _measures(scores: SamplerResults, budget: Budget | PerThing) -> Iterator[tuple[str, Cell]]:
    yield from _event_measures(scores)
    yield from _alarm_measures(scores)
    if isinstance(budget, Budget) and budget.max_k:
        yield from _economy_measures(scores)
    yield from _answer_measures(scores)
    yield "Distortion", _number(scores.mean("distortion"), 4)
    gap = max((row["gap_spacings"] for row in scores.rows), default=None)
    yield "Longest gap, in duration / K", _number(gap, 2)
    yield "Seconds a video", _number(scores.mean("seconds"), 2)


def _event_measures(scores: SamplerResults) -> Iterator[tuple[str, Cell]]:
    for family in scores.names("family"):
        members = scores.where("family", family)
        for group in filter(None, members.names("group")):
            is_shared = len(scores.where("group", group).names("family")) > 1
            name = f"{group} in {family}" if is_shared and family else group
            yield f"Recall: {name}", members.where("group", group).recall()
        if family:
            yield f"Recall: mean of {family}", members.mean_recall()
            yield f"Clear recall: mean of {family}", members.mean_recall("clear_hits")
    yield "Event recall", scores.recall()
    yield "Complete coverage", scores.complete_coverage()
    yield "Picks inside events", scores.picks_inside()


def _alarm_measures(scores: SamplerResults) -> Iterator[tuple[str, Cell]]:
    yield "Events found, at any budget", scores.events_found()
    for group in filter(None, scores.names("group")):
        rate = scores.where("group", group).false_alarms_a_minute()
        yield f"False alarms a minute: {group}", _number(rate, 2)
    yield "False alarms a minute", _number(scores.false_alarms_a_minute(), 2)


def _economy_measures(scores: SamplerResults) -> Iterator[tuple[str, Cell]]:
    for group in filter(None, scores.names("group")):
        yield f"Picks a thing: {group}", _number(scores.where("group", group).picks_per_thing(), 2)
    yield "Picks a thing", _number(scores.picks_per_thing(), 2)


def _answer_measures(scores: SamplerResults) -> Iterator[tuple[str, Cell]]:
    accuracy = scores.accuracy()
    if accuracy:
        yield from _choice_measures(scores, by_likelihood=False)
        yield "Unparsed answers", f"{len(scores.unparsed())} of {accuracy.trials:.0f}"
        yield from _choice_measures(scores, by_likelihood=True)
    yield from _caption_measures(scores)


def _choice_measures(scores: SamplerResults, *, by_likelihood: bool) -> Iterator[tuple[str, Cell]]:
    name = "Accuracy by likelihood" if by_likelihood else "Accuracy"
    for group in filter(None, scores.names("group")):
        members = scores.where("group", group)
        yield f"{name} in {group}", members.accuracy(by_likelihood=by_likelihood)
    for task in filter(None, scores.tasks()):
        yield f"{name}: {task}", scores.accuracy(task, by_likelihood=by_likelihood)
    if len(scores.tasks()) > 1:
        yield f"{name}: mean of tasks", scores.mean_accuracy(by_likelihood=by_likelihood)
    yield name, scores.accuracy(by_likelihood=by_likelihood)


def _caption_measures(scores: SamplerResults) -> Iterator[tuple[str, Cell]]:
    accuracy = scores.caption_accuracy()
    f1 = scores.caption_f1()
    yield "Caption accuracy", accuracy
    yield "Caption grade, 0 to 5", _number(scores.caption_grade(), 2)
    yield "Caption precision", scores.caption_events("precision")
    yield "Caption recall", scores.caption_events("recall")
    yield "Caption F1", f1
    if accuracy or f1:
        yield "Unparsed verdicts", str(len(scores.unparsed_verdicts()))


def _number(value: float | None, decimals: int) -> str | None:
    return None if value is None else f"{value:.{decimals}f}"


def _size(budget: Budget | PerThing) -> tuple[str, float]:
    """Return a budget's unit and amount."""
    if isinstance(budget, PerThing):
        return "frames a thing", budget.per_thing
    if budget.fps:
        return "frames a second", budget.fps
    if budget.max_k:
        return "frames at most", budget.max_k
    return "frames", budget.k or DEFAULT_K


def plot_recall(records: Sequence[Record], plan: Plan, path: Path) -> None:
    """Plot event recall against budget, with a panel for each kind of budget."""
    from matplotlib.figure import Figure

    panels: dict[str, dict[float, str]] = {}
    for budget in plan.budgets:
        unit, amount = _size(budget)
        panels.setdefault(f"Budget ({unit})", {})[amount] = str(budget)
    figure = Figure(figsize=(6 * len(panels), 4.8), layout="constrained")
    for place, (title, budgets) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        for number, sampler in enumerate(map(label, plan.samplers)):
            rates = {
                x: SamplerResults.of(records, sampler, budgets[x]).recall() for x in sorted(budgets)
            }
            points = {x: 100 * rate.value for x, rate in rates.items() if rate}
            axes.plot(
                list(points),
                list(points.values()),
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number % len(MARKERS)],
                label=sampler.replace("$", r"\$"),
            )
        axes.set(xlabel=title, ylabel="Event recall (%)", ylim=(-2, 102), xticks=sorted(budgets))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3)
    figure.savefig(path, dpi=120)
