"""From records to averages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from .metrics import wilson_interval
from .results import Record


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1. It prints as a percentage with its 95% confidence interval."""

    value: float
    trials: float

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Rate | None":
        return cls(fmean(outcomes), len(outcomes)) if outcomes else None

    @classmethod
    def mean(cls, rates: Sequence["Rate"]) -> "Rate | None":
        """Average rates with equal weight. Small groups make the mean less sure."""
        if not rates:
            return None
        trials = len(rates) ** 2 / sum(1 / rate.trials for rate in rates)
        return cls(fmean(rate.value for rate in rates), trials)

    def __str__(self) -> str:
        low, high = wilson_interval(self.value, self.trials)
        return f"{100 * self.value:.1f} ({100 * low:.1f}-{100 * high:.1f})"


@dataclass(frozen=True)
class Scores:
    """One sampler's results at one budget: a row for each video that could be read."""

    rows: list[Record]

    @classmethod
    def of(cls, records: Iterable[Record], sampler: str, budget: str) -> "Scores":
        return cls(
            [
                {"group": record["group"], "family": record["family"], **selection}
                for record in records
                for selection in record.get("selections", [])
                if selection["sampler"] == sampler and selection["budget"] == budget
            ]
        )

    def names(self, field: str) -> list[str]:
        """Return the groups, or the families, in their order of appearance."""
        return list(dict.fromkeys(row[field] for row in self.rows))

    def where(self, field: str, name: str) -> "Scores":
        return Scores([row for row in self.rows if row[field] == name])

    def recall(self, hits: str = "hits") -> Rate | None:
        """The share of events that hold a pick. With one event a video, it is frame recall."""
        return Rate.of([hit for row in self.rows for hit in row[hits] or []])

    def mean_recall(self, hits: str = "hits") -> Rate | None:
        """The mean of the groups' recalls."""
        rates = (self.where("group", group).recall(hits) for group in self.names("group"))
        return Rate.mean([rate for rate in rates if rate])

    def complete_coverage(self) -> Rate | None:
        """The share of videos with events in which every event holds a pick."""
        return Rate.of([all(row["hits"]) for row in self.rows if row["hits"]])

    def mean(self, field: str) -> float | None:
        values = [row[field] for row in self.rows if row[field] is not None]
        return fmean(values) if values else None
