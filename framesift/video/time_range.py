"""A range of a video's time, and the frames that lie in it."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..errors import InputError
from .timeline import Timeline

HELD_SECONDS = 0.25  # a frame from before a range belongs to it, if it stays this long into it
ROUNDING_SECONDS = 1e-9  # 0.1 * 3 must mean the frame at 0.3


@dataclass(frozen=True)
class TimeRange:
    """From `start_seconds` up to `end_seconds`. None stands for the video's own start or end.

    Raises:
        InputError: One is not a number of seconds, or the end is not after the start.
    """

    start_seconds: float | None = None
    end_seconds: float | None = None

    def __post_init__(self) -> None:
        for name in "start_seconds", "end_seconds":
            value = getattr(self, name)
            if value is None:
                continue
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not (is_number and 0 <= value < math.inf):
                raise InputError(f"{name} must be a number, 0 or more; got {value!r}")
            object.__setattr__(self, name, float(value))
        start = self.start_seconds or 0
        if self.end_seconds is not None and self.end_seconds <= start:
            raise InputError(
                f"end_seconds must be after the start, at {start:g} s; got {self.end_seconds:g}"
            )

    @property
    def is_whole(self) -> bool:
        """Whether it is all of any video."""
        return not self.start_seconds and self.end_seconds is None

    def span_in(self, timeline: Timeline) -> tuple[float, float]:
        """Return its start and end in a video, which may end first."""
        return self.start_seconds or 0.0, min(self.end_seconds or math.inf, timeline.duration)

    def frames_in(self, timeline: Timeline) -> range:
        """Return its frames: at least one, unless it starts after the video's end.

        A screen recording may hold one frame for a minute. Of frames at 0, 10, 70 and 71 s, the
        range from 60 to 71 s has those at 10 and 70 s.
        """
        if self.is_whole:
            return range(len(timeline))
        start, end = self.span_in(timeline)
        if start >= end:
            return range(0)
        first, stop = np.searchsorted(timeline.times, np.array([start, end]) - ROUNDING_SECONDS)
        stop = max(stop, 1)
        if first == stop or timeline.edges[first] - start >= HELD_SECONDS:
            first -= 1
        return range(first, stop)


WHOLE_VIDEO = TimeRange()
