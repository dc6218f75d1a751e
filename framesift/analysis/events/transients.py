"""Finding what comes and goes in a stream of thumbnails, holding only a few seconds of them."""

import math
from collections.abc import Iterable

import numpy as np

from ...video import Pixels, Timeline, median_interval
from .detection import FAINT_EVIDENCE
from .evidence import Examiner, Transient
from .jumps import (
    LONGEST_SECONDS,
    MOMENT_SECONDS,
    USUAL_MOMENTS,
    Jump,
    find_suspects,
    measure_jumps,
    measure_surprises,
    strongest_jumps,
)

WINDOW_SECONDS = 8
CONTEXT_SECONDS = MOMENT_SECONDS * (USUAL_MOMENTS + 1) / 2
RATES = (4, 1000)  # frames a second; beyond them, spans of time are counted in frames as if at them


class TransientFinder:
    """Takes thumbnails batch by batch, and examines them in windows that overlap."""

    def __init__(self) -> None:
        self.examined: list[Transient] = []
        self.strong_jumps: list[Jump] = []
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
        """Return the transients found, of which several may be of one thing."""
        if self._jumps:
            self._search(len(self._clock) - 1, self._rate())
        edges = timeline.edges  # at a variable rate, a few frames may last for minutes
        return [
            found
            for found in self.examined
            if found.evidence >= FAINT_EVIDENCE
            and edges[found.last + 1] - edges[found.first] <= 1.1 * LONGEST_SECONDS
        ]

    def _rate(self) -> float:
        return float(np.clip(1 / median_interval(np.array(self._clock)), *RATES))

    def _search(self, stop: int, rate: float) -> None:
        frames, jumps = np.concatenate(self._batches), np.concatenate(self._jumps)
        surprises = measure_surprises(jumps, rate)
        steps = range(self._searched, stop)
        self.strong_jumps += strongest_jumps(surprises, steps, rate, self._offset)
        suspects = find_suspects(surprises, steps, rate)
        self.examined += map(Examiner(frames, self._offset, rate).examine, suspects)
        dropped = max(0, stop - math.ceil(rate * CONTEXT_SECONDS))
        self._batches, self._jumps = [frames[dropped:]], [jumps[dropped:]]
        del self._clock[:dropped]
        self._offset += dropped
        self._searched = stop - dropped
