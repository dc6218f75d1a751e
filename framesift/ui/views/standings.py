"""Which sampler for which job, and at what cost, worked out from the measured tables."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...backbones import BACKBONES
from ...selectors import SAMPLERS

Table = Mapping[str, Any]  # as in assets/results.json
Outcome = Literal["best", "near-tie", "behind", "not measured"]

RATE = re.compile(r"([\d.]+) \(([\d.]+)-([\d.]+)\)")  # 98.9 (97.5-99.5)
TIMES, TIMES_COLUMN = "times", "60 s of video"


@dataclass(frozen=True)
class Goal:
    """Something that a sampler is wanted for, which the page calls a job, and where it is measured.

    Attributes:
        title: What follows "to" in a sentence.
        measure: What the percentage counts.
        tables: Their ids. A later one, of other videos, adds the samplers that the first lacks.
        column: The one that has the percentage and its interval.
        rows: The labels of rows that say more than a sampler's name, and that name.
    """

    title: str
    measure: str
    tables: tuple[str, ...]
    column: str
    rows: Mapping[str, str] = field(default_factory=dict)


GOALS = (
    Goal("see everything in a long video", "things seen", ("everyday",), "Mean of the four"),
    Goal("catch a flash", "flashes caught", ("compared", "recall"), "Mean (95% interval)"),
    Goal(
        "help a model name a flash",
        "right answers",
        ("answers",),
        "Paper's patterns",
        {"Sift with close-ups, by likelihood": "Sift", "Uniform, by likelihood": "Uniform"},
    ),
    Goal("see each shot of a real edit", "shots seen", ("shots",), "All (%, 95% interval)"),
    Goal("find a thing that you describe", "things found", ("long-queries",), "All (95% interval)"),
    Goal(
        "stay on a scene that you describe",
        "picks in the scene",
        ("queries",),
        "Picks in the scene (95% interval)",
    ),
)


class Entrant(NamedTuple):
    """A row of the chart: a sampler's name, and the title of its backbone if it has one."""

    sampler: str
    backbone: str = ""

    @property
    def title(self) -> str:
        return SAMPLERS[self.sampler].title

    @property
    def label(self) -> str:
        """What the tables call it."""
        return f"{self.title}, {self.backbone}" if self.backbone else self.title


class Score(NamedTuple):
    """A percentage, and its 95% interval."""

    value: float
    low: float
    high: float
    is_from_other_videos: bool = False

    def clearly_beats(self, other: "Score") -> bool:
        """Say whether the 95% interval of the difference omits 0, by Newcombe's method.

        For 72 (59-83) and 48 (35-62), chance explains a gap of up to hypot(13, 14) = 19. It is 24.
        """
        chance = math.hypot(self.value - self.low, other.high - other.value)
        return self.value - other.value > chance


class Time(NamedTuple):
    """How long picking from a minute of video takes."""

    seconds: float
    text: str  # with as many digits as were measured


@dataclass(frozen=True)
class Ranking:
    """One goal's scores, best first."""

    goal: Goal
    scores: dict[Entrant, Score]

    @property
    def leaders(self) -> list[Entrant]:
        """The best, and those too close to call.

        A sampler may lead with more than one backbone. Then it has won only if the weakest of
        those has, as that may be the one that the reader runs.
        """
        best = next(iter(self.scores))
        own = [entrant for entrant in self._not_beaten_by(best) if entrant.sampler == best.sampler]
        return self._not_beaten_by(own[-1])

    @property
    def leading_samplers(self) -> list[str]:
        return list(dict.fromkeys(entrant.sampler for entrant in self.leaders))

    def outcome(self, sampler: str) -> Outcome:
        """Say how a sampler did, with its best backbone."""
        if self.leading_samplers == [sampler]:
            return "best"
        if sampler in self.leading_samplers:
            return "near-tie"
        if any(entrant.sampler == sampler for entrant in self.scores):
            return "behind"
        return "not measured"

    def rivals(self, sampler: str) -> list[Entrant]:
        """Return the other leaders, or if the sampler leads alone, all that it beat."""
        entrants = self.scores if self.outcome(sampler) == "best" else self.leaders
        return [entrant for entrant in entrants if entrant.sampler != sampler]

    def _not_beaten_by(self, rival: Entrant) -> list[Entrant]:
        beats = self.scores[rival].clearly_beats
        return [entrant for entrant, score in self.scores.items() if not beats(score)]


@dataclass(frozen=True)
class Standings:
    """What the Benchmark tab opens with.

    Attributes:
        entrants: All that were measured at any goal, in the order of `SAMPLERS`.
        rankings: One for each of `GOALS`.
        times: Those entrants' that were timed, quickest first.
    """

    entrants: list[Entrant]
    rankings: list[Ranking]
    times: dict[Entrant, Time]

    @classmethod
    def of(cls, tables: Mapping[str, Table]) -> "Standings":
        """Read them from the tables, given by id. A paper's own figures play no part."""
        rankings = [_ranking(goal, tables) for goal in GOALS]
        measured = {entrant for ranking in rankings for entrant in ranking.scores}
        entrants = [entrant for entrant in _every_entrant() if entrant in measured]
        cells = _column(tables[TIMES], TIMES_COLUMN, {})
        times = {
            entrant: Time(float(cells[entrant]), cells[entrant])
            for entrant in entrants
            if entrant in cells
        }
        return cls(entrants, rankings, dict(sorted(times.items(), key=lambda item: item[1])))

    @property
    def favourite(self) -> str:
        """The sampler that leads at most goals, and of several the one that wins most outright."""

        def merit(sampler: str) -> tuple[int, int]:
            wins = len(self.where(sampler, "best"))
            return wins + len(self.where(sampler, "near-tie")), wins

        return max(SAMPLERS, key=merit)

    def where(self, sampler: str, outcome: Outcome) -> list[Ranking]:
        """Return the rankings in which a sampler had this outcome."""
        return [ranking for ranking in self.rankings if ranking.outcome(sampler) == outcome]

    def names(self, entrants: Iterable[Entrant]) -> list[str]:
        """Name entrants for a sentence, with the backbone where the chart has a choice of them."""
        rows = Counter(entrant.sampler for entrant in self.entrants)
        return [
            f"{entrant.title} on {entrant.backbone}"
            if entrant.backbone and rows[entrant.sampler] > 1
            else entrant.title
            for entrant in entrants
        ]


def _every_entrant() -> Iterator[Entrant]:
    for sampler in SAMPLERS:
        yield Entrant(sampler)
        for backbone in BACKBONES.values():
            yield Entrant(sampler, backbone.title)


def _column(table: Table, column: str, renamed: Mapping[str, str]) -> dict[Entrant, str]:
    """Return our own cells, but not those of a sampler with changed options."""
    place = table["columns"].index(column)
    cells = {
        renamed.get(row["label"], row["label"]): row["cells"][place]
        for row in table["rows"]
        if row["source"] == "framesift"
    }
    return {entrant: cells[entrant.label] for entrant in _every_entrant() if entrant.label in cells}


def _ranking(goal: Goal, tables: Mapping[str, Table]) -> Ranking:
    scores: dict[Entrant, Score] = {}
    for name in goal.tables:
        for entrant, cell in _column(tables[name], goal.column, goal.rows).items():
            [numbers] = RATE.findall(cell)
            value, low, high = map(float, numbers)
            scores.setdefault(entrant, Score(value, low, high, name != goal.tables[0]))
    return Ranking(goal, dict(sorted(scores.items(), key=lambda item: -item[1].value)))
