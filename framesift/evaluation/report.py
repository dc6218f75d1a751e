"""A run's tables and its plot."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .results import Plan, Record, label
from .summary import Scores

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#7f7f7f", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv<>P"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Lay out a header and rows so that they also read well as plain text."""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def report(records: Sequence[Record], plan: Plan) -> str:
    """Return a table for each budget, then the count of videos and each failure."""
    samplers = [label(sampler) for sampler in plan.samplers]
    parts = []
    for budget in map(str, plan.budgets):
        columns = [dict(_measures(records, sampler, budget)) for sampler in samplers]
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        shown = [row for row in rows if any(row[1:])]
        parts.append(markdown_table([[budget, *samplers], *shown]))
    errors = [record["error"] for record in records if "error" in record]
    parts.append(
        f"Rates are percentages, with 95% intervals. {len(records) - len(errors)} of "
        f"{len(records)} videos were scored; {len(errors)} failed."
    )
    if errors:
        parts.append("\n".join(f"- {error}" for error in errors))
    return "\n\n".join(parts)


def _measures(records: Sequence[Record], sampler: str, budget: str) -> Iterator[tuple[str, str]]:
    scores = Scores.of(records, sampler, budget)
    for family in scores.names("family"):
        members = scores.where("family", family)
        for group in filter(None, members.names("group")):
            yield f"Recall: {group}", str(members.where("group", group).recall() or "")
        if family:
            yield f"Recall: mean of {family}", str(members.mean_recall() or "")
            yield f"Clear recall: mean of {family}", str(members.mean_recall("clear_hits") or "")
    yield "Event recall", str(scores.recall() or "")
    yield "Complete coverage", str(scores.complete_coverage() or "")
    distortion, seconds = scores.mean("distortion"), scores.mean("seconds")
    yield "Distortion", "" if distortion is None else f"{distortion:.4f}"
    gap = max((row["gap_spacings"] for row in scores.rows), default=None)
    yield "Longest gap, in duration / K", "" if gap is None else f"{gap:.2f}"
    yield "Seconds a video", "" if seconds is None else f"{seconds:.2f}"


def plot_recall(records: Sequence[Record], plan: Plan, path: Path) -> None:
    """Plot event recall against budget, with a panel for budgets in fps and one for those in K."""
    from matplotlib.figure import Figure

    panels = {
        "Budget (frames a second)": {b.fps: str(b) for b in plan.budgets if b.fps},
        "Budget (frames)": {float(b.k): str(b) for b in plan.budgets if b.k},
    }
    panels = {title: budgets for title, budgets in panels.items() if budgets}
    figure = Figure(figsize=(6 * len(panels), 4), layout="constrained")
    for place, (title, budgets) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        for number, sampler in enumerate(map(label, plan.samplers)):
            rates = {x: Scores.of(records, sampler, budgets[x]).recall() for x in sorted(budgets)}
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
        axes.legend(frameon=False)
    figure.savefig(path, dpi=120)
