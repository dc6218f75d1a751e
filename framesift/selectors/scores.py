"""What several samplers do with a score for each of some candidate frames."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..video import Indices, Timeline

Scores = NDArray[np.floating[Any]]

CANDIDATE_FPS = 1.0
RELEVANCE = "likeness to the query"


def candidate_frames(timeline: Timeline, k: int, fps: float = CANDIDATE_FPS) -> Indices:
    """Return evenly spaced frames at this rate, raised on a short video to 2K of them."""
    return timeline.uniform_indices(max(math.ceil(fps * timeline.duration), 2 * k))


def rescale(scores: Scores) -> Scores:
    """Stretch scores to fill 0 to 1. Scores that differ only by rounding all become 0."""
    spread = np.ptp(scores)
    return (scores - scores.min()) / spread if spread > 1e-9 else np.zeros_like(scores)


def sigmoid(log_odds: Scores) -> Scores:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def top(scores: Scores, count: int) -> Indices:
    """Return the places of the highest scores, best first. Of equals, the earlier wins."""
    return np.argsort(-scores, kind="stable")[:count]


def inverse_cdf_sample(weights: Scores, count: int) -> list[int]:
    """Return distinct places that cut the weights' running total into equal parts.

    A place that is hit twice gives way to the nearest free one. With no weight, all count alike.
    """
    total = np.cumsum(weights if weights.any() else np.ones(len(weights)))
    free, places = np.arange(len(weights)), []
    for hit in np.searchsorted(total, (np.arange(count) + 0.5) / max(count, 1) * total[-1]):
        nearest = np.lexsort((-weights[free], np.abs(free - hit)))[0]
        places.append(int(free[nearest]))
        free = np.delete(free, nearest)
    return places
