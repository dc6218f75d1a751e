"""Finding what comes and goes in a stream of thumbnails, holding only a few seconds of them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..video import Pixels, Timeline, usual_interval
from .evidence import Examiner, Transient
from .jumps import LONGEST_SECONDS, MOMENT_SECONDS, USUAL_MOMENTS, find_suspects, measure_jumps

WINDOW_SECONDS = 8
CONTEXT_SECONDS = MOMENT_SECONDS * (USUAL_MOMENTS + 1) / 2
RATES = (4, 120)  # frames a second; beyond them, spans of time are counted in frames as if at them
BLANK_PRECEDENCE = -1.5
SAME_EVENT_EVIDENCE = 0.0  # a weaker suspect may not widen an event


class TransientFinder:
    """Takes thumbnails batch by batch, and examines them in windows that overlap."""

    def __init__(self) -> None:
        self.examined: list[Transient] = []
        self._batches: list[Pixels] = []
        self._jumps: list[np.ndarray] = []
        self._clock: list[float] = []
        self._offset = 0  # the number of the first frame held
        self._searched = 0  # how many of the steps held belong to an earlier window

    def add(self, thumbnails: Pixels, clock: Iterable[float]) -> None:
        steps = (
            np.concatenate([self._batches[-1][-1:], thumbnails]) if self._batches else thumbnails
        )
        if len(steps) > 1:
            self._jumps.append(measure_jumps(steps))
        self._batches.append(thumbnails)
        self._clock.extend(clock)
        rate = self._rate()
        ready = len(self._clock) - math.ceil(rate * (LONGEST_SECONDS + CONTEXT_SECONDS))
        if ready - self._searched >= rate * WINDOW_SECONDS:
            self._search(ready, rate)

    def finish(self, timeline: Timeline) -> list[Transient]:
        """Return one transient for each thing found, strongest first."""
        if self._jumps:
            self._search(len(self._clock) - 1, self._rate())
        edges = timeline.edges  # at a variable rate, a few frames may last for minutes
        return merge(
            found
            for found in self.examined
            if edges[found.last + 1] - edges[found.first] <= 1.1 * LONGEST_SECONDS
        )

    def _rate(self) -> float:
        return float(np.clip(1 / usual_interval(np.array(self._clock)), *RATES))

    def _search(self, stop: int, rate: float) -> None:
        frames, jumps = np.concatenate(self._batches), np.concatenate(self._jumps)
        suspects = find_suspects(jumps, range(self._searched, stop), rate)
        self.examined += map(Examiner(frames, self._offset, rate).examine, suspects)
        dropped = max(0, stop - math.ceil(rate * CONTEXT_SECONDS))
        self._batches, self._jumps = [frames[dropped:]], [jumps[dropped:]]
        del self._clock[:dropped]
        self._offset += dropped
        self._searched = stop - dropped


def merge(transients: Iterable[Transient]) -> list[Transient]:
    """Keep the strongest of those that touch. The steps of a wipe or a fade widen it."""
    kept: list[Transient] = []
    owners: dict[int, int] = {}  # from a frame to its place in `kept`
    for found in sorted(transients, key=_precedence, reverse=True):
        touched = {owners[i] for i in range(found.first - 1, found.last + 2) if i in owners}
        place = min(touched, default=len(kept))
        if not touched:
            kept.append(found)
        elif len(touched) == 1 and _is_same_event(found, kept[place]):
            kept[place] = _widened(kept[place], found)
        else:
            continue
        owners.update(dict.fromkeys(range(found.first, found.last + 1), place))
    return sorted(kept, key=lambda t: -t.evidence)


def _precedence(found: Transient) -> float:
    """Hold blank ones back, so that a picture between two black frames is not lost to them."""
    return min(found.evidence, BLANK_PRECEDENCE) if found.is_blank else found.evidence


def _is_same_event(found: Transient, event: Transient) -> bool:
    return found.evidence > SAME_EVENT_EVIDENCE and found.first <= event.best <= found.last


def _widened(event: Transient, other: Transient) -> Transient:
    left, top = map(min, event.box[:2], other.box[:2])
    right, bottom = map(max, event.box[2:], other.box[2:])
    first, last = min(event.first, other.first), max(event.last, other.last)
    return replace(event, first=first, last=last, box=(left, top, right, bottom))
