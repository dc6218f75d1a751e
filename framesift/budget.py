"""How many frames to pick."""

import math
from dataclasses import asdict, dataclass
from numbers import Integral, Real

from .errors import InputError
from .video import WHOLE_VIDEO, Timeline, TimeRange

DEFAULT_K = 16
MAX_FPS = 100_000


@dataclass(frozen=True)
class Budget:
    """How many frames to pick: `k` of them, `fps` for each second of video, or `max_k` at most.

    Raises:
        InputError: More than one is given, or one is not a positive number of its kind.
    """

    k: int | None = None
    fps: float | None = None
    max_k: int | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if len(given) > 1:
            first, second, *_ = given
            raise InputError(
                f"give {first} or {second}, not both; "
                f"got {first}={given[first]!r} and {second}={given[second]!r}"
            )
        for name, value in given.items():
            if name == "fps":
                _check_fps(value)
            else:
                _check_count(name, value)

    def __str__(self) -> str:
        if self.fps:
            return f"{self.fps:g} fps"
        return f"at most {self.max_k}" if self.max_k else f"K={self.k or DEFAULT_K}"

    def frames_for(self, seconds: float) -> int:
        """Return the budget for a video of this length."""
        if self.fps is None:
            return int(self.k or self.max_k or DEFAULT_K)
        return max(1, math.ceil(round(self.fps * seconds, 6)))  # 0.1 * 30 is 3, not 3.0000000004

    def frames_in(self, timeline: Timeline, time_range: TimeRange = WHOLE_VIDEO) -> int:
        """Return how many frames a video's range will give: its budget, or all if it has fewer."""
        start, end = time_range.span_in(timeline)
        return min(self.frames_for(end - start), len(time_range.frames_in(timeline)))


def _check_fps(fps: object) -> None:
    if isinstance(fps, bool) or not isinstance(fps, Real) or fps <= 0 or not fps <= MAX_FPS:
        raise InputError(f"fps must be a number above 0, up to {MAX_FPS:,}; got {fps!r}")


def _check_count(name: str, count: object) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
        raise InputError(f"{name} must be a whole number, 1 or more; got {count!r}")
