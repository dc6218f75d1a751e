"""What all long videos share: their size and rate, and ways to draw their timing."""

import math
import random
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

FPS = 12
SIZE = (384, 216)
USUAL_FRAMES = 5 * 60 * FPS
LENGTH_SIGMA = 1.3  # log-normal: of 20 lengths, the longest is some 10 times the median


def draw_count(usual: tuple[int, int], frames: int, rng: random.Random) -> int:
    """Draw a number of things: `usual` in five minutes, and twice that in twenty."""
    return max(1, round(rng.randint(*usual) * math.sqrt(frames / USUAL_FRAMES)))


def uneven_spans(frames: int, count: int, shortest: int, rng: random.Random) -> list[range]:
    """Divide `frames` into `count` spans of very uneven length, of which one is `shortest`."""
    weights = [rng.lognormvariate(0, LENGTH_SIGMA) for _ in range(count)]
    if count > 1:
        weights[rng.randrange(count)] = 0
    # Every span gets the shortest length, and the frames left over are shared by weight.
    spare = frames - count * shortest
    stops = [
        number * shortest + round(spare * weight_so_far / sum(weights))
        for number, weight_so_far in enumerate(accumulate(weights), 1)
    ]
    return [range(start, stop) for start, stop in pairwise([0, *stops])]


def wander(frames: int, periods: tuple[float, float], rng: random.Random) -> NDArray[np.float64]:
    """Draw a smooth curve between -1 and 1: the mean of three waves, with periods in seconds."""
    seconds = np.arange(frames) / FPS
    waves = [np.sin(math.tau * (seconds / rng.uniform(*periods) + rng.random())) for _ in range(3)]
    return np.asarray(np.mean(waves, axis=0))
