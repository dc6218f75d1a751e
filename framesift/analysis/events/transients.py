"""Finding what comes and goes in a stream of thumbnails, holding only a few seconds of them."""

import math
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np

from ...video import Pixels, Timeline, median_interval
from ..thumbnails import Floats
from .detection import FAINT_EVIDENCE
from .evidence import EvidenceWeigher, Transient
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

STRIDE_FRAMES = 32  # windows end only at multiples of this, however the frames arrive
WINDOW_SECONDS = 8
CONTEXT_SECONDS = MOMENT_SECONDS * (USUAL_MOMENTS + 1) / 2
RATES = (4, 1000)  # frames a second; beyond them, spans of time are counted in frames as if at them


Findings = tuple[list[Transient], list[Jump]]


class Window(NamedTuple):
    """Some seconds to search, with those around them. Step i leads from frame i to frame i + 1."""

    thumbnails: Pixels
    jumps: Floats  # of each step
    offset: int  # the first frame's number in the video
    steps: range  # to search; the others are context
    rate: float


class TransientFinder:
    """Takes thumbnails in order, and searches them in windows that overlap.

    At 24 frames a second, the first window holds frames 0 to 255 and searches steps 0 to 216, as
    what starts later may not have ended. The next holds frames 202 to 447, and starts at step 217.

    Attributes:
        frames_added: How many it has been given.
        examined: Every suspect of the windows that have been waited for.
        strong_jumps: The strongest jumps of those windows, in order.
    """

    def __init__(self) -> None:
        self.frames_added = 0
        self.examined: list[Transient] = []
        self.strong_jumps: list[Jump] = []
        self._searches: deque[Future[Findings]] = deque()
        self._spare_thumbnails: list[Pixels] = []  # too few for a stride
        self._spare_clock: list[float] = []
        self._thumbnails: list[Pixels] = []
        self._jumps: list[Floats] = []
        self._clock: list[float] = []
        self._offset = 0  # the number of the first frame held
        self._searched = 0  # how many of the steps held belong to an earlier window

    def add(self, thumbnails: Pixels, clock: Iterable[float], pool: Executor | None = None) -> None:
        """Take the next frames, and search the windows that they complete, in `pool` if given."""
        self.frames_added += len(thumbnails)
        self._spare_thumbnails.append(thumbnails)
        self._spare_clock.extend(clock)
        while len(self._spare_clock) >= STRIDE_FRAMES:
            self._take_stride(pool)

    def wait_until_within(self, searches: int) -> None:
        """Wait until no more than this many searches are left, as each holds its thumbnails."""
        while len(self._searches) > searches:
            self._keep(self._searches.popleft().result())

    def finish(self, timeline: Timeline) -> list[Transient]:
        """Return the transients found, of which several may be of one thing."""
        if self._spare_clock:
            self._take_stride(None)
        if self._jumps:
            self._search(self._cut_window(len(self._clock) - 1, self._rate()), None)
        edges = timeline.edges  # at a variable rate, a few frames may last for minutes
        return [
            found
            for found in self.examined
            if found.evidence >= FAINT_EVIDENCE
            and edges[found.last + 1] - edges[found.first] <= 1.1 * LONGEST_SECONDS
        ]

    def _take_stride(self, pool: Executor | None) -> None:
        spare = np.concatenate(self._spare_thumbnails)
        stride = spare[:STRIDE_FRAMES]
        self._spare_thumbnails = [spare[STRIDE_FRAMES:]]
        self._clock += self._spare_clock[:STRIDE_FRAMES]
        del self._spare_clock[:STRIDE_FRAMES]

        frame_before = [earlier[-1:] for earlier in self._thumbnails[-1:]]
        linked = np.concatenate([*frame_before, stride])
        if len(linked) > 1:
            self._jumps.append(measure_jumps(linked))
        self._thumbnails.append(stride)

        rate = self._rate()
        ready = len(self._clock) - math.ceil(rate * (LONGEST_SECONDS + CONTEXT_SECONDS))
        if ready - self._searched >= rate * WINDOW_SECONDS:
            self._search(self._cut_window(ready, rate), pool)

    def _rate(self) -> float:
        return float(np.clip(1 / median_interval(np.array(self._clock)), *RATES))

    def _cut_window(self, stop: int, rate: float) -> Window:
        """Return the window that searches up to step `stop`, and keep only what the next needs."""
        thumbnails = np.concatenate(self._thumbnails)
        jumps = np.concatenate(self._jumps)
        window = Window(thumbnails, jumps, self._offset, range(self._searched, stop), rate)
        dropped = max(0, stop - math.ceil(rate * CONTEXT_SECONDS))
        self._thumbnails = [thumbnails[dropped:]]
        self._jumps = [jumps[dropped:]]
        del self._clock[:dropped]
        self._offset += dropped
        self._searched = stop - dropped
        return window

    def _search(self, window: Window, pool: Executor | None) -> None:
        if pool is None:
            self.wait_until_within(0)
            self._keep(search(window))
        else:
            self._searches.append(pool.submit(search, window))

    def _keep(self, findings: Findings) -> None:
        transients, jumps = findings
        self.examined += transients
        self.strong_jumps += jumps


def search(window: Window) -> Findings:
    """Return a window's suspects with their evidence, and its strongest jumps."""
    thumbnails, jumps, offset, steps, rate = window
    surprises = measure_surprises(jumps, rate)
    weigher = EvidenceWeigher(thumbnails, offset, rate)
    transients = [weigher.weigh(suspect) for suspect in find_suspects(surprises, steps, rate)]
    return transients, strongest_jumps(surprises, steps, rate, offset)
