"""When each frame is shown."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Seconds = NDArray[np.float64]
Indices = NDArray[np.intp]

DEFAULT_INTERVAL_SECONDS = 1 / 25  # FFmpeg's assumption too, where a file gives no clue
MOST_REORDERED_FRAMES = 17  # H.264 and HEVC hold back at most 16 frames
LONGEST_BROADCAST_GAP_SECONDS = 600  # a longer one is a new clock, not a pause


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each frame is shown.

    Attributes:
        times: Each frame's time, in seconds from the first.
        duration: When the last frame ends.
        damaged_times: About where the decoder met damage.
    """

    times: Seconds
    duration: float
    damaged_times: tuple[float, ...] = ()

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def edges(self) -> Seconds:
        """Frame i is on screen from `edges[i]` until `edges[i + 1]`."""
        return np.append(self.times, self.duration)

    def middle_of(self, index: int) -> float:
        """Return the time to seek to. At a frame's start, rounding may show the one before."""
        return float(self.edges[index : index + 2].mean())

    def frame_at(self, seconds: ArrayLike) -> Indices:
        """Return the frame that is on screen at each time."""
        nudged = np.asarray(seconds) + 1e-9  # 0.1 * 3 must find the frame at 0.3
        return np.asarray(np.searchsorted(self.times[1:], nudged, side="right"))

    def uniform_indices(self, count: int) -> Indices:
        """Return min(count, frames) distinct frames, at the centres of equal spans of time."""
        count = min(count, len(self))
        order = np.arange(count)
        centres = self.frame_at((order + 0.5) * self.duration / count)
        # A long still holds several centres. Picks are distinct if the number of frames passed
        # over before each never falls, and there are only so many to pass over. Of 10 frames:
        #   centres 2, 2, 9, 9 -> passed over 2, 1, 7, 6 -> 2, 2, 7, 7 -> 2, 2, 6, 6 -> 2, 3, 8, 9
        passed_over = np.maximum.accumulate(centres - order)
        return np.minimum(passed_over, len(self) - count) + order


def median_interval(clock: Seconds) -> float:
    """Return the median time between frames, from timestamps in any order."""
    steps = np.diff(np.unique(clock))
    return float(np.median(steps)) if len(steps) else DEFAULT_INTERVAL_SECONDS


def display_times(clock: Seconds, *, is_broadcast: bool, is_shuffled: bool = False) -> Seconds:
    """Turn the raw timestamps of frames in display order into seconds from the first frame.

    Where the clock restarts, as it does when two recordings are joined, the next frame follows one
    interval after the last. Between restarts, times are sorted.

    Args:
        clock: The timestamps, in seconds.
        is_broadcast: Whether the format, like MPEG-TS, lets its clock restart by any step.
        is_shuffled: Whether B-frames are known to have each other's timestamps, as in AVI, where
            they come as 1, 4, 3, 5, 2. A small step back is then no restart, even in a broadcast.
    """
    interval = median_interval(clock)
    steps = np.diff(clock)
    if is_broadcast and not is_shuffled:
        restarts = steps < 0
    else:
        # A shuffle across a pause is a large step in seconds, but moves no frame far.
        displacements = np.abs(np.argsort(clock, kind="stable") - np.arange(len(clock)))
        moves_frames_far = displacements.max() > MOST_REORDERED_FRAMES
        restarts = (steps < -MOST_REORDERED_FRAMES * interval) & moves_frames_far
    if is_broadcast:
        restarts |= steps > LONGEST_BROADCAST_GAP_SECONDS

    runs = []
    start = 0.0
    for run in np.split(clock, np.flatnonzero(restarts) + 1):
        runs.append(np.sort(run) - run.min() + start)
        start = runs[-1][-1] + interval
    return np.concatenate(runs).round(6)
