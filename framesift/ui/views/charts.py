"""The geometry of plots, in percent of their boxes. Templates draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...comparison.timelines import MOST_TICKS, Tick

MARGIN_SHARE = 0.03  # at each end of a line
LOG_SCALE_RATIO = 8  # of the largest x to the smallest
MOST_Y_STEPS = 5
ROUNDING = 1e-9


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
