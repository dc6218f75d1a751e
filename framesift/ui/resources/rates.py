"""The two estimates of time: before a job from earlier ones, and during it from its progress."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

RUNS_REMEMBERED = 8
SETTLING_SECONDS = 0.7  # a rate measured over less than this gives a wild estimate


class RateEstimator:
    """How long one kind of work takes here: by a guess at first, and then by its latest runs.

    Args:
        guess: Seconds for one unit of the work, such as a frame or a pixel.
    """

    def __init__(self, guess: float) -> None:
        self._guess = guess
        self._runs: deque[tuple[float, float]] = deque(maxlen=RUNS_REMEMBERED)

    @property
    def runs(self) -> int:
        """How many runs the estimate rests on."""
        return len(self._runs)

    def seconds_for(self, units: float) -> float:
        """Estimate this much work.

        The runs are pooled, so that short ones, which are mostly set-up, count for little:
        1 unit in 5 s and 999 in 995 s make 1 s a unit, not 3.
        """
        runs = list(self._runs)
        if not runs:
            return units * self._guess
        return units * sum(seconds for _, seconds in runs) / sum(done for done, _ in runs)

    def record(self, units: float, seconds: float) -> None:
        """Learn from a run."""
        if units:
            self._runs.append((units, seconds))

    @contextmanager
    def timing(self, units: float) -> Iterator[None]:
        """Learn from the work in the block, if it finishes."""
        start = time.perf_counter()
        yield
        self.record(units, time.perf_counter() - start)


class Countdown:
    """The time left in one stage of a job. It starts at the first step, which includes set-up."""

    def __init__(self, done: int) -> None:
        self._first_done = done
        self._start = time.monotonic()

    def seconds_left(self, done: int, total: int | None) -> float | None:
        """Return the time that the other steps will take, or None if it is too soon to tell."""
        seconds = time.monotonic() - self._start
        steps = done - self._first_done
        if not total or steps <= 0 or seconds <= SETTLING_SECONDS:
            return None
        return max(total - done, 0) * seconds / steps
