"""How long work takes on this machine, so that the page can say so before it starts."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

RUNS_REMEMBERED = 8


class Pace:
    """Seconds for a unit of one kind of work: a guess at first, then that of the latest runs."""

    def __init__(self, guess: float) -> None:
        self._guess = guess
        self._runs: deque[tuple[float, float]] = deque(maxlen=RUNS_REMEMBERED)

    def seconds_for(self, units: float) -> float:
        if not (runs := list(self._runs)):
            return units * self._guess
        # Pooled, so that long runs count for more than short ones, which are mostly set-up.
        return units * sum(seconds for _, seconds in runs) / sum(done for done, _ in runs)

    def record(self, units: float, seconds: float) -> None:
        if units:
            self._runs.append((units, seconds))

    @contextmanager
    def timing(self, units: float) -> Iterator[None]:
        """Learn from the work in the block, if it finishes."""
        start = time.perf_counter()
        yield
        self.record(units, time.perf_counter() - start)
