"""The geometry of timelines and plots, in percent of their boxes. Templates draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...selectors import Curve
from ...video import Timeline

MOST_TICKS = 8

# Timelines
HOUR_SECONDS = 3600
CLOCK_STEPS = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, HOUR_SECONDS
LAST_TICK_SHARE = 0.97  # a later label would run off the end
FLAG_COVERS = -0.08, 0.05  # the ticks that a flag hides, as shares of the axis before and after it
CURVE_POINTS = 500
CURVE_HEIGHT = 92

# Plots
MARGIN_SHARE = 0.03  # at each end of a line
LOG_SCALE_RATIO = 8  # of the largest x to the smallest
MOST_Y_STEPS = 5
ROUNDING = 1e-9


class Tick(NamedTuple):
    """A label on an axis."""

    place: float
    label: str


def clock(seconds: float, decimals: int = 0) -> str:
    """Write a time as 1:05, or with two decimals as 1:05.25."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    width = len("05.") + decimals if decimals else len("05")
    return f"{int(minutes)}:{rest:0{width}.{decimals}f}"


def time_ticks(duration: float, flags: Sequence[float] = ()) -> list[Tick]:
    """Return round times along a timeline.

    Args:
        duration: The video's length in seconds.
        flags: The times of flags on the axis. Ticks that their labels would cover are left out.
    """
    step = _clock_step(duration)
    decimals = 1 if step < 1 else 0
    before, after = FLAG_COVERS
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


@dataclass(frozen=True)
class Axes:
    """A plot's scales. Its y runs up from 0 to `top`."""

    x_places: list[float]  # one for each x value
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    top: float

    def points(self, values: Sequence[float | None]) -> list[tuple[float, float, float]]:
        """Return the place across, the height and the value of each point that there is."""
        pairs = zip(self.x_places, values, strict=True)
        return [(x, round(100 * y / self.top, 2), y) for x, y in pairs if y is not None]


def plot_axes(kind: str, x: Sequence[Any], series: Sequence[Sequence[float | None]]) -> Axes:
    """Fit axes to a plot.

    Args:
        kind: "line" or "bar".
        x: Numbers, or names.
        series: For each line or set of bars, a y for each x. None leaves a point out.
    """
    x_places = _x_places(kind, x)
    highest = max((y for values in series for y in values if y), default=1)
    step = _y_step(highest)
    steps = math.ceil(highest / step - ROUNDING)
    y_ticks = [Tick(100 * n / steps, f"{n * step:g}") for n in range(steps + 1)]
    return Axes(x_places, _x_ticks(x, x_places), y_ticks, top=steps * step)


def _x_places(kind: str, x: Sequence[Any]) -> list[float]:
    """Bars and names get even places. Numbers that span a wide range get a log scale."""
    if kind == "bar" or len(x) < 2 or any(isinstance(value, str) for value in x):
        shares = (np.arange(len(x)) + 0.5) / len(x)
    else:
        is_wide = min(x) > 0 and max(x) >= LOG_SCALE_RATIO * min(x)
        scaled = np.log(x) if is_wide else np.array(x, float)
        shares = MARGIN_SHARE + (1 - 2 * MARGIN_SHARE) * (scaled - scaled.min()) / np.ptp(scaled)
    places: list[float] = (100 * shares).round(2).tolist()
    return places


def _x_ticks(x: Sequence[Any], places: Sequence[float]) -> list[Tick]:
    """Label every value, or of many numbers only the powers of two."""
    is_crowded = len(x) > 2 * MOST_TICKS
    ticks = []
    for place, value in zip(places, x, strict=True):
        if isinstance(value, str):
            ticks.append(Tick(place, value))
        elif not is_crowded or (value > 0 and math.log2(value).is_integer()):
            ticks.append(Tick(place, f"{value:g}"))
    return ticks


def _y_step(highest: float) -> float:
    """Return 1, 2 or 5 times a power of ten. For 96.5, a fifth is 19.3, so the step is 20."""
    least = highest / MOST_Y_STEPS
    power: float = 10 ** math.floor(math.log10(least))
    return next(n * power for n in (1, 2, 5, 10) if least <= n * power * (1 + ROUNDING))
