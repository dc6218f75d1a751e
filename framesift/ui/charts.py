"""The geometry of timelines and plots, in percent of their boxes. Templates draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..selectors import Curve
from ..video import Timeline

CURVE_POINTS = 500
CLOCK_STEPS = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600
MOST_TICKS = 8


def clock(seconds: float, decimals: int = 0) -> str:
    """Write a time as 1:05, or as 1:05.25."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    return f"{int(minutes)}:{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"


def time_ticks(duration: float, flags: Sequence[float] = ()) -> list[tuple[float, str]]:
    """Return round times as places and labels, less those that a flag's label would cover."""
    fitting = (step for step in CLOCK_STEPS if duration / step <= MOST_TICKS)
    step = next(fitting, math.ceil(duration / MOST_TICKS / 3600) * 3600)
    times = np.arange(0, 0.97 * duration, step).tolist()
    times = [t for t in times if not any(-0.05 < (flag - t) / duration < 0.08 for flag in flags)]
    return [(100 * seconds / duration, clock(seconds, int(step < 1))) for seconds in times]


def curve_points(curve: Curve, timeline: Timeline) -> str:
    """Return a score curve as SVG points. Each keeps its span's peak, so no spike is lost."""
    places = timeline.times[curve.indices] / timeline.duration
    _, firsts = np.unique((places * CURVE_POINTS).astype(int), return_index=True)
    peaks = np.maximum.reduceat(np.nan_to_num(curve.values.astype(float)), firsts)
    peaks -= min(peaks.min(), 0)
    heights = 92 * peaks / max(peaks.max(), 1e-6)
    pairs = zip((100 * places[firsts]).tolist(), heights.tolist(), strict=True)
    return " ".join(f"{x:.2f},{100 - y:.0f}" for x, y in pairs)


@dataclass(frozen=True)
class Axes:
    """A plot's scales. `xs` has a place for each x value; y runs up from 0."""

    xs: list[float]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    top: float

    def points(self, values: Sequence[float | None]) -> list[tuple[float, float, float]]:
        """Return the place across, the height and the value of each point that there is."""
        pairs = zip(self.xs, values, strict=True)
        return [(x, round(100 * y / self.top, 2), y) for x, y in pairs if y is not None]


def plot_axes(kind: str, x: Sequence[Any], series: Sequence[Sequence[float | None]]) -> Axes:
    """Bars and named values get even places. Numbers that span a wide range get a log scale."""
    if kind == "bar" or len(x) < 2 or any(isinstance(value, str) for value in x):
        places = (np.arange(len(x)) + 0.5) / len(x)
    else:
        scaled = np.log(x) if min(x) > 0 and max(x) >= 8 * min(x) else np.array(x, float)
        places = 0.03 + 0.94 * (scaled - scaled.min()) / np.ptp(scaled)
    xs = (100 * places).round(2).tolist()
    is_crowded = len(x) > 2 * MOST_TICKS and not isinstance(x[0], str)
    x_ticks = [
        (place, value if isinstance(value, str) else f"{value:g}")
        for place, value in zip(xs, x, strict=True)
        if not is_crowded or (value > 0 and math.log2(value).is_integer())
    ]
    highest = max((y for values in series for y in values if y), default=1)
    power = 10 ** math.floor(math.log10(highest / 5))
    step = next(n * power for n in (1, 2, 5, 10) if highest <= 5 * n * power * (1 + 1e-9))
    count = math.ceil(highest / step - 1e-9)
    y_ticks = [(100 * n / count, f"{n * step:g}") for n in range(count + 1)]
    return Axes(xs, x_ticks, y_ticks, count * step)
