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
    """Return evenly spaced frames at this rate, and at least twice as many as the picks."""
    return timeline.uniform_indices(max(math.ceil(fps * timeline.duration), 2 * k))


def rescale(scores: Scores) -> Scores:
    """Stretch scores to fill 0 to 1. Scores that differ only by rounding all become 0."""
    spread = np.ptp(scores)
    return (scores - scores.min()) / spread if spread > 1e-9 else np.zeros_like(scores)


def rank_reason(relevance: Scores, place: int) -> str:
    """Give a rank and claim no match, as some frame is the most like a query for what is absent."""
    rank = 1 + int((relevance > relevance[place]).sum())
    return f"ranks {rank} of {len(relevance)} in {RELEVANCE}"


def sigmoid(log_odds: Scores) -> Scores:
    """Turn log-odds into probabilities. Written with tanh, it cannot overflow."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def top(scores: Scores, count: int) -> Indices:
    """Return the places of the highest scores, best first. Of equals, the earlier wins."""
    return np.argsort(-scores, kind="stable")[:count]


def inverse_cdf_sample(weights: Scores, count: int) -> list[int]:
    """Return distinct places that cut the weights' running total into equal parts.

    Weights of 1, 0, 5 and 2 run up to 1, 1, 6 and 8. Two picks aim at 2 and 6, the middles of the
    two halves, and both hit place 2. The second gives way to the nearest free place, and of two as
    near to the heavier: place 3. With no weight at all, every place counts alike.
    """
    running_total = np.cumsum(weights if weights.any() else np.ones(len(weights)))
    targets = (np.arange(count) + 0.5) / max(count, 1) * running_total[-1]
    free = np.arange(len(weights))
    places = []
    for hit in np.searchsorted(running_total, targets):
        nearest = np.lexsort((-weights[free], np.abs(free - hit)))[0]
        places.append(int(free[nearest]))
        free = np.delete(free, nearest)
    return places
