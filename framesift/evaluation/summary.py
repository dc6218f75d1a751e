"""From records to rates. Replies are read here, so a better reader needs no new run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from ..runs import Record
from ..text import caseless
from .choices import chosen_letter, likeliest_letter
from .judging import BEST_GRADE, grade_of, verdict_of
from .rates import Rate, Tally


@dataclass(frozen=True)
class SamplerResults:
    """One sampler's results at one budget: a row for each selection.

    Where it selected once a question, an item's rows share one "weight" between them.
    """

    rows: list[Record]

    @classmethod
    def of(cls, records: Iterable[Record], sampler: str, budget: str) -> "SamplerResults":
        """Gather a run's selections by a sampler's label and a budget's name, such as "K=16"."""
        rows = []
        for record in records:
            facts = {name: record[name] for name in ("video", "group", "family")}
            selections = record.get("selections", [])
            own = [s for s in selections if s["sampler"] == sampler and s["budget"] == budget]
            rows += [{**facts, "weight": 1 / len(own), **selection} for selection in own]
        return cls(rows)

    def names(self, field: str) -> list[str]:
        """Return the groups, or the families, in their order of appearance."""
        return _distinct(row[field] for row in self.rows)

    def where(self, field: str, name: str) -> "SamplerResults":
        """Return the results of one group, or of one family."""
        return SamplerResults([row for row in self.rows if caseless(row[field]) == caseless(name)])

    def without_close_ups(self) -> "SamplerResults | None":
        """Return the results without close-ups, if the run asked both ways and they differ."""
        if not any("without_close_ups" in row for row in self.rows):
            return None
        return SamplerResults([row | row.get("without_close_ups", {}) for row in self.rows])

    def mean(self, field: str) -> float | None:
        """Return the mean of a measure such as "distortion", over the selections that have it."""
        values = [row[field] for row in self.rows if row[field] is not None]
        return fmean(values) if values else None

    def recall(self, hits: str = "hits") -> Rate | None:
        """The share of events that hold a pick. With one event a video, it is frame recall."""
        return self._share(lambda row: row[hits] or [])

    def mean_recall(self, hits: str = "hits") -> Rate | None:
        """The mean of the groups' recalls."""
        return Rate.mean(group.recall(hits) for group in self._groups())

    def complete_coverage(self) -> Rate | None:
        """The share of videos with events in which every event holds a pick."""
        return self._share(lambda row: [all(row["hits"])] if row["hits"] else [])

    def picks_inside(self) -> Rate | None:
        """The share of a selection's picks that lie in an event, averaged over items."""
        return self._share(lambda row: [fmean(row["inside"])] if row.get("inside") else [])

    def picks_per_thing(self) -> float | None:
        """All the picks divided by all the things, in the videos that have any."""
        rows = [row for row in self.rows if row.get("things")]
        picks = sum(row["weight"] * len(row["indices"]) for row in rows)
        things = sum(row["weight"] * row["things"] for row in rows)
        return picks / things if rows else None

    def events_found(self) -> Rate | None:
        """The share of events that `find_events` lists, if the sampler uses its detector."""
        return self._share(lambda row: row["alarms"]["hits"] if "alarms" in row else [])

    def false_alarms_a_minute(self) -> float | None:
        """What it lists that overlaps no event, divided by all the videos' minutes."""
        rows = [row for row in self.rows if "alarms" in row]
        alarms = sum(row["weight"] * row["alarms"]["false"] for row in rows)
        seconds = sum(row["weight"] * row["alarms"]["seconds"] for row in rows)
        return 60 * alarms / seconds if rows else None

    def tasks(self) -> list[str]:
        """Return the multiple-choice tasks in their order of appearance."""
        return _distinct(answer["task"] for _, answer in self._answers("choices"))

    def accuracy(self, task: str | None = None, *, by_likelihood: bool = False) -> Rate | None:
        """The share of right choices, in one task or in all. An unparsed reply is wrong.

        With `by_likelihood`, the likeliest option stands for the reply, if the run weighed them.
        """

        def is_right(answer: Record) -> bool:
            if by_likelihood:
                return bool(likeliest_letter(answer["likelihoods"]) == answer["answer"])
            return bool(chosen_letter(answer["reply"], answer["options"]) == answer["answer"])

        return Rate.pooled(
            (video, Tally(is_right(answer), 1))
            for video, answer in self._answers("choices")
            if task is None or caseless(task) == caseless(answer["task"])
            if "likelihoods" in answer or not by_likelihood
        )

    def mean_accuracy(self, *, by_likelihood: bool = False) -> Rate | None:
        """The mean of the tasks' accuracies, which is MLVU's score."""
        return Rate.mean(self.accuracy(task, by_likelihood=by_likelihood) for task in self.tasks())

    def unparsed(self) -> list[str]:
        """Return the replies that chose no option, or several."""
        answers = (answer for _, answer in self._answers("choices"))
        return [a["reply"] for a in answers if chosen_letter(a["reply"], a["options"]) is None]

    def caption_accuracy(self) -> Rate | None:
        """The share of answers from the caption that the judge accepts, averaged over videos."""
        return self._graded(lambda verdict: bool(verdict_of(verdict)))

    def caption_grade(self) -> float | None:
        """The judge's grade of those answers, from 0 to 5, averaged likewise."""
        rate = self._graded(lambda verdict: (grade_of(verdict) or 0) / BEST_GRADE)
        return BEST_GRADE * rate.value if rate else None

    def caption_events(self, side: Literal["precision", "recall"]) -> Rate | None:
        """Average over videos, then groups. With no event listed, precision is 0."""

        def outcomes(row: Record) -> list[float]:
            if "caption_events" not in row:
                return []
            checks = row["caption_events"][side]
            return [fmean([bool(verdict_of(check["verdict"])) for check in checks] or [0])]

        return Rate.mean(group._share(outcomes) for group in self._groups())

    def caption_f1(self) -> Rate | None:
        """The harmonic mean of the captions' precision and recall."""
        precision = self.caption_events("precision")
        recall = self.caption_events("recall")
        return precision.harmonic_mean(recall) if precision and recall else None

    def unparsed_verdicts(self) -> list[str]:
        """Return the judge's replies that lack the yes or no, grade or list that was asked for."""
        graded = (answer["verdict"] for _, answer in self._answers("graded"))
        unparsed = [v for v in graded if verdict_of(v) is None or grade_of(v) is None]
        for events in filter(None, (row.get("caption_events") for row in self.rows)):
            verdicts = (check["verdict"] for check in events["precision"] + events["recall"])
            unparsed += [verdict for verdict in verdicts if verdict_of(verdict) is None]
            if not events["precision"]:
                unparsed.append(events["listed"])
        return unparsed

    def _groups(self) -> list["SamplerResults"]:
        return [self.where("group", group) for group in self.names("group")]

    def _share(self, outcomes_of: Callable[[Record], Sequence[float]]) -> Rate | None:
        found = ((row["video"], row["weight"], outcomes_of(row)) for row in self.rows)
        return Rate.pooled(
            (video, Tally(weight * sum(outcomes), weight * len(outcomes)))
            for video, weight, outcomes in found
        )

    def _answers(self, kind: str) -> list[tuple[str, Record]]:
        return [(row["video"], answer) for row in self.rows for answer in row.get(kind, [])]

    def _graded(self, score: Callable[[str], float]) -> Rate | None:
        answers = self._answers("graded")
        rate = Rate.pooled((video, Tally(score(a["verdict"]), 1)) for video, a in answers)
        return rate.by_video() if rate else None


def _distinct(names: Iterable[str]) -> list[str]:
    """Return each name once, as it was first spelt."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(caseless(name), name)
    return list(spellings.values())
