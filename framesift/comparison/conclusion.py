"""One plain line on what a comparison shows. It counts, and declares no winner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..selection import Selection
from ..synflash import Hidden
from ..video import Timeline
from .facts import ComparedRow, Comparison
from .repeats import REPEAT_SHARE
from .timelines import clock
from .verdicts import Verdict, flashes_within, is_quick

MOST_NAMES = 3  # of more, a list names two and counts the others

CAUGHT = "A row catches what is hidden if one of its frames shows it clearly."
REPEATS = (
    f"A repeat is a frame that differs from an earlier one of its row in under {REPEAT_SHARE:.0%} "
    "of the picture, allowing for a change of light. Any other is a different picture."
)
CONTENTS = (
    "Every row is held to the same shots and events, and one frame can show one of each. "
    "Sift picks by them, so that count favours it."
)


@dataclass(frozen=True)
class Conclusion:
    """The line, and what its terms mean."""

    line: str
    terms: str


def conclude(comparison: Comparison) -> Conclusion | None:
    """Say who caught the flash, or else how much each row shows. None until a row is measured."""
    rows = dict(zip(_names(comparison.rows), comparison.rows, strict=True))
    picks = {name: row.selection for name, row in rows.items() if row.selection}
    if not picks:
        return None
    timeline = comparison.video.timeline
    flashes = flashes_within(comparison.flashes, comparison.time_range, timeline)
    if flashes:
        return Conclusion(_catches(picks, flashes, timeline) + _left_out(rows, picks), CAUGHT)

    repeats = {name: sum(row.repeats) for name, row in rows.items() if row.repeats}
    if not repeats:
        return None
    contents = comparison.contents
    if contents and len(contents) > 1:
        shown = {name: contents.shown_by(picks[name]) for name in repeats}
        line = f"{contents.kinds.capitalize()} shown, of {len(contents)} that Sift finds: "
        line += f"{_tally(shown, most_first=True)}."
        terms = f"{CONTENTS} {REPEATS}"
    else:
        different = {name: len(picks[name]) - count for name, count in repeats.items()}
        line = f"Different pictures: {_tally(different, most_first=True)}."
        terms = REPEATS
    if any(repeats.values()):  # the measure is too strict to vouch that there are none
        line += f" Repeated frames: {_tally(repeats, most_first=False)}."
    return Conclusion(line + _left_out(rows, repeats), terms)


def _names(rows: Sequence[ComparedRow]) -> list[str]:
    """Name rows by their samplers, and by their places too where those are not enough."""
    titles = [row.sampler.title for row in rows]
    counts = Counter(titles)
    return [
        f"{title} (row {place})" if counts[title] > 1 else title
        for place, title in enumerate(titles, 1)
    ]


def _catches(picks: Mapping[str, Selection], flashes: Sequence[Hidden], timeline: Timeline) -> str:
    verdicts = {name: Verdict.of(selection, flashes) for name, selection in picks.items()}
    if len(flashes) > 1:
        counts = {name: verdict.caught for name, verdict in verdicts.items()}
        return f"Flashes caught, of {len(flashes)}: {_tally(counts, most_first=True)}."

    [flash] = flashes
    kind = "flash" if is_quick(flash, timeline) else "brief moment"
    what = f"the {kind} at {clock(timeline.edges[flash.first], 1)}"
    outcomes: dict[str, list[str]] = {"caught": [], "only glimpsed": [], "missed": []}
    for name, verdict in verdicts.items():
        if verdict.caught:
            outcomes["caught"].append(name)
        elif verdict.glimpsed:
            outcomes["only glimpsed"].append(name)
        else:
            outcomes["missed"].append(name)
    first, *others = (f"{_listed(names)} {verb}" for verb, names in outcomes.items() if names)
    return " ".join([f"{first} {what}.", *(f"{each} it." for each in others)])


def _tally(counts: Mapping[str, int], *, most_first: bool) -> str:
    """Write "Sift 5, Uniform 3". Rows that tie share their count, and many rows give a span."""
    values = sorted(set(counts.values()), reverse=most_first)
    if values == [0]:
        return "none"
    if len(values) == 1 and len(counts) > 1:
        return f"{values[0]} each"
    groups = [_listed([name for name in counts if counts[name] == value]) for value in values]
    if len(counts) > MOST_NAMES + 1:
        return f"from {values[0]} in {groups[0]} to {values[-1]} in {groups[-1]}"
    rows_with = Counter(counts.values())
    return ", ".join(
        f"{group} {value}{' each' if rows_with[value] > 1 else ''}"
        for group, value in zip(groups, values, strict=True)
    )


def _left_out(rows: Mapping[str, object], counted: Mapping[str, object]) -> str:
    names = [name for name in rows if name not in counted]
    return f" No result from {_listed(names)}." if names else ""


def _listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMES:
        names = [*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} others"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
