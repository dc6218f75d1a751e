"""The geometry of timelines, in percent of their boxes. Templates draw it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..selectors import Curve
from ..video import Timeline

MOST_TICKS = 8
HOUR_SECONDS = 3600
CLOCK_STEPS = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, HOUR_SECONDS
LAST_TICK_SHARE = 0.97  # a later label would run off the end
FLAG_COVERS = -0.08, 0.05  # the ticks that a flag hides, as shares of the axis before and after it
NARROW_FLAG_COVERS = -0.22, 0.12
CURVE_POINTS = 500
CURVE_HEIGHT = 92


class Tick(NamedTuple):
    """A label on an axis."""

    place: float
    label: str


def clock(seconds: float, decimals: int = 0) -> str:
    """Write a time as 1:05, or with two decimals as 1:05.25."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    width = len("05.") + decimals if decimals else len("05")
    return f"{int(minutes)}:{rest:0{width}.{decimals}f}"


def time_ticks(
    duration: float, flags: Sequence[float] = (), *, is_narrow: bool = False
) -> list[Tick]:
    """Return round times along a timeline.

    Args:
        duration: The video's length in seconds.
        flags: The times of flags on the axis. Ticks that their labels would cover are left out.
        is_narrow: Whether the axis is a phone's, of which a flag covers more.
    """
    step = _clock_step(duration)
    decimals = 1 if step < 1 else 0
    before, after = NARROW_FLAG_COVERS if is_narrow else FLAG_COVERS
    return [
        Tick(100 * seconds / duration, clock(seconds, decimals))
        for seconds in np.arange(0, LAST_TICK_SHARE * duration, step).tolist()
        if not any(before < (seconds - flag) / duration < after for flag in flags)
    ]


def _clock_step(duration: float) -> float:
    for step in CLOCK_STEPS:
        if duration / step <= MOST_TICKS:
            return step
    return math.ceil(duration / MOST_TICKS / HOUR_SECONDS) * HOUR_SECONDS


def curve_points(curve: Curve, timeline: Timeline) -> str:
    """Return a score curve as SVG points, whose y runs down.

    The timeline is cut into `CURVE_POINTS` bins, and each is drawn at its peak, so that no spike is
    lost. Scores of 1, 9, 2, 3 in bins 0, 0, 0, 1 give bin starts 0 and 3, and peaks 9 and 3.
    """
    shares = timeline.times[curve.indices] / timeline.duration
    bins = (shares * CURVE_POINTS).astype(int)
    _, bin_starts = np.unique(bins, return_index=True)
    peaks = np.maximum.reduceat(np.nan_to_num(curve.values.astype(float)), bin_starts)
    peaks -= min(peaks.min(), 0)  # lifts negative scores onto the axis
    heights = CURVE_HEIGHT * peaks / max(peaks.max(), 1e-6)
    points = zip((100 * shares[bin_starts]).tolist(), heights.tolist(), strict=True)
    return " ".join(f"{x:.2f},{100 - height:.0f}" for x, height in points)
