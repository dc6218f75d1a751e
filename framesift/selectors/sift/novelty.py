"""Sift's one rule: a pick goes to what no other pick shows.

Every event and every view of a shot is a candidate. Its value is its worth times its novelty,
which is how much it differs from the pick that is most like it. The most valuable is taken, and
so on, until the budget is spent or only repeats are left.

Say that a talk has slides A, B and A again, and a flash. The flash is worth 1.4 and goes first.
Its frame shows no slide, so the first A is next, at 0.95. B differs from A by 0.7, so it is worth
0.95 x sqrt(0.7) = 0.8 and is third. The second A now has a novelty of 0, and is never taken.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis import Detection, Outline
from ...analysis.boxes import Box, box_slices
from ...analysis.contrast import HALO_PIXELS
from ...analysis.events.detection import CLEAR_EVIDENCE, FAINT_EVIDENCE
from ...analysis.likeness import box_difference, difference
from ...video import Pixels

EVENT_WORTH = 1.5  # of a sure one
EVIDENCE_SCALE = 1.5  # an event with no evidence either way is worth half, and at -3 an eighth
LIKELIEST_BONUS = 3.0  # a hidden flash is usually the likeliest event, however faint
CROWDING = 1.5  # once events have half the budget, a sure one is worth about as much as a shot
LEAST_ROOM = 0.45  # but always more than a further view
SHOT_WORTH = 0.95  # of the main view of a shot that has no pick
VIEW_WORTH = 0.5  # of any other view
GLIMPSE_SECONDS = 0.25  # a shot this short counts half

REPEAT = 0.2  # a candidate with less novelty is dropped
SHOT_REPEAT = 0.03  # but while there is room for doubt, an unseen shot only with less than this
VIEW_REPEAT = 0.6  # and a further view of a shot with less than this
HALO_CHANGE = 3  # taken as the usual change around an event
LIKEST_PICKS = 32  # with more picks than this, a view is compared with those nearest in layout


@dataclass
class Candidate:
    """A frame that may be picked: for an event, or else as a view of its shot."""

    frame: int
    shot: int
    weight: float = 1.0  # how well a view serves, from 0 to 1
    event: Detection | None = None
    stands_for_shot: bool = False  # it is its shot's main view, and that shot has no other pick
    novelty: float = 1.0
    compared: int = 0  # with how many of the picks


def take_different_things(
    outline: Outline, events: Sequence[Detection], k: int, doubtful_share: float
) -> list[Candidate]:
    """Return up to `k` candidates that each show something new, the most valuable first."""
    picks = _Picks(outline, events, k, doubtful_share)
    # A value can only fall, so a candidate need be compared only when it reaches the front.
    queue = [(-picks.value(each), number) for number, each in enumerate(picks.candidates)]
    heapq.heapify(queue)
    while queue and len(picks.taken) < k:
        _, number = heapq.heappop(queue)
        candidate = picks.candidates[number]
        is_current = candidate.compared == len(picks.taken)
        if not is_current:
            picks.compare(number)
        value = picks.value(candidate)
        if value and is_current:
            picks.take(number)
        elif value:
            heapq.heappush(queue, (-value, number))
    return [picks.candidates[number] for number in picks.taken]


class _Picks:
    """The candidates, and which of them have been taken so far."""

    def __init__(
        self,
        outline: Outline,
        events: Sequence[Detection],
        k: int,
        doubtful_share: float,
    ) -> None:
        self.candidates = _view_candidates(outline) + _event_candidates(outline, events)
        self.taken: list[int] = []
        frames = np.array([candidate.frame for candidate in self.candidates])
        maps = np.concatenate([outline.views.looks.maps, *(e.contrast[None] for e in events)])
        self._looks = outline.samples.describe(frames, maps)
        around_events = self._looks.usual_change[len(outline.views.frames) :]
        for usual, event in zip(around_events, events, strict=True):
            if event.is_local:
                _allow_for_halo(usual, event.box)
        self._k = k
        self._doubtful_room = doubtful_share * k
        self._shot_repeat = SHOT_REPEAT if doubtful_share else REPEAT
        self._events_taken = 0
        self._frames_taken: set[int] = set()
        self._shots_seen: set[int] = set()

    def take(self, number: int) -> None:
        candidate = self.candidates[number]
        self.taken.append(number)
        self._frames_taken.add(candidate.frame)
        if candidate.event:
            self._events_taken += 1
        if not candidate.event or candidate.event.is_local:
            self._shots_seen.add(candidate.shot)

    def value(self, candidate: Candidate) -> float:
        """Return what a pick of it would be worth now, or 0 if it should never have one."""
        if candidate.frame in self._frames_taken:
            return 0
        if candidate.event:
            is_new = candidate.novelty >= REPEAT
            return self._event_worth(candidate.event) * candidate.novelty if is_new else 0
        shown = candidate.weight * candidate.novelty
        if candidate.stands_for_shot:  # the root, because a cut is itself a sign of novelty
            return SHOT_WORTH * math.sqrt(shown) if candidate.novelty >= self._shot_repeat else 0
        return VIEW_WORTH * shown if shown >= VIEW_REPEAT else 0

    def compare(self, number: int) -> None:
        """Lower a candidate's novelty by the picks that were taken since it was last compared."""
        candidate = self.candidates[number]
        picks = np.array(self.taken[candidate.compared :])
        if len(picks) > LIKEST_PICKS:
            likeness = self._looks.layouts[picks] @ self._looks.layouts[number]
            picks = picks[np.argsort(-likeness, kind="stable")[:LIKEST_PICKS]]
        if candidate.event:
            event = candidate.event
            differences = box_difference(event.contrast, self._looks.maps[picks], event.box)
        else:
            differences = difference(self._looks[[number]], self._looks[picks])
        candidate.novelty = min(candidate.novelty, float(differences.min()))
        candidate.stands_for_shot &= candidate.shot not in self._shots_seen
        candidate.compared = len(self.taken)

    def _least_evidence(self) -> float:
        """Return the bar for the next event. It rises until only a clear one passes."""
        if self._events_taken + 1 > self._doubtful_room:
            return CLEAR_EVIDENCE
        spent = (self._events_taken + 0.5) / self._doubtful_room
        return FAINT_EVIDENCE + spent**2 * (CLEAR_EVIDENCE - FAINT_EVIDENCE)

    def _event_worth(self, event: Detection) -> float:
        """Each event that is taken lowers the worth of the next."""
        if event.evidence < self._least_evidence():
            return 0
        taken = self._events_taken
        evidence = event.evidence + LIKELIEST_BONUS / (1 + taken) ** 2
        chance = 1 / (1 + math.exp(-evidence / EVIDENCE_SCALE))
        room = max(1 - CROWDING * (taken / self._k) ** 2, LEAST_ROOM)
        return EVENT_WORTH * chance * room


def _allow_for_halo(usual_change: Pixels, box: Box) -> None:
    """Keep the scene just around an event from looking new. What the event hides still does."""
    is_halo = np.zeros(usual_change.shape, bool)
    is_halo[box_slices(box, is_halo.shape, HALO_PIXELS)] = True
    is_halo[box_slices(box, is_halo.shape)] = False
    usual_change[is_halo] = np.maximum(usual_change[is_halo], HALO_CHANGE)


def _view_candidates(outline: Outline) -> list[Candidate]:
    views = outline.views
    shots = outline.shots_of(views.frames)
    seconds = outline.shot_seconds[shots]
    weights = seconds / (seconds + GLIMPSE_SECONDS)
    weights *= np.where(views.is_main, 1, np.sqrt(views.clarity))
    columns = (column.tolist() for column in (views.frames, shots, weights, views.is_main))
    return [
        Candidate(frame, shot, weight, stands_for_shot=is_main)
        for frame, shot, weight, is_main in zip(*columns, strict=True)
    ]


def _event_candidates(outline: Outline, events: Sequence[Detection]) -> list[Candidate]:
    shots = outline.shots_of(np.array([event.best for event in events], np.intp)).tolist()
    return [Candidate(e.best, shot, event=e) for e, shot in zip(events, shots, strict=True)]
