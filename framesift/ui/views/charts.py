"""The geometry of plots, in percent of their boxes. Templates draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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

    def points(self, values: Sequence[float]) -> list[tuple[float, float, float]]:
        """Return the place across, the height and the value of each point."""
        pairs = zip(self.x_places, values, strict=True)
        return [(x, round(100 * y / self.top, 2), y) for x, y in pairs]


def plot_axes(x: Sequence[float], series: Sequence[Sequence[float]]) -> Axes:
    """Fit axes to some lines, each of which has a y for each x."""
    x_places = _x_places(x)
    highest = max((y for values in series for y in values if y), default=1)
    step = _y_step(highest)
    steps = math.ceil(highest / step - ROUNDING)
    y_ticks = [Tick(100 * n / steps, f"{n * step:g}") for n in range(steps + 1)]
    return Axes(x_places, _x_ticks(x, x_places), y_ticks, top=steps * step)


def _x_places(x: Sequence[float]) -> list[float]:
    """Numbers that span a wide range get a log scale."""
    if len(x) == 1:
        return [50]
    is_wide = min(x) > 0 and max(x) >= LOG_SCALE_RATIO * min(x)
    scaled = np.log(x) if is_wide else np.array(x, float)
    shares = MARGIN_SHARE + (1 - 2 * MARGIN_SHARE) * (scaled - scaled.min()) / np.ptp(scaled)
    places: list[float] = (100 * shares).round(2).tolist()
    return places


def _x_ticks(x: Sequence[float], places: Sequence[float]) -> list[Tick]:
    """Label every value, or of many only the powers of two."""
    is_crowded = len(x) > 2 * MOST_TICKS
    return [
        Tick(place, f"{value:g}")
        for place, value in zip(places, x, strict=True)
        if not is_crowded or (value > 0 and math.log2(value).is_integer())
    ]


def _y_step(highest: float) -> float:
    """Return 1, 2 or 5 times a power of ten. For 96.5, a fifth is 19.3, so the step is 20."""
    least = highest / MOST_Y_STEPS
    power: float = 10 ** math.floor(math.log10(least))
    return next(n * power for n in (1, 2, 5, 10) if least <= n * power * (1 + ROUNDING))
