"""Picks that stand for the rest of a video, by dynamic programming along its timeline.

Each moment costs its distance from the more similar of the picks on either side of it. That is
Eq. 10 of the InfoShot paper with only neighbouring picks considered, which makes it exact to
minimise, in time linear in the budget, and lets a limit on gaps be part of the cost.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...backbones import Features
from ...video import Indices, Seconds

Costs = NDArray[np.float64]

TIME_SHARE = 0.5  # of the usual distance between picks, charged for being one spacing away
REACH_SPACINGS = 3  # how many times the mean number of candidates two picks may lie apart
CORRIDOR_CANDIDATES = 300  # how far a pick may stray from its even place
# A long gap is worse than an unwanted pick, which is worse than any likeness.
GAP_PENALTY, UNWANTED_PENALTY = 1e8, 1e4


@dataclass(frozen=True, eq=False)
class Frames:
    """The frames that may be picked, in order. Each also stands for the time around it."""

    times: Seconds
    vectors: Features
    unwanted: NDArray[np.bool_]  # picked only to close a gap


@dataclass(frozen=True, eq=False)
class Taken:
    """Picks that are made already, in order. They close gaps, and cover what resembles them."""

    times: Seconds
    vectors: Features


def cover(
    candidates: Frames, taken: Taken, count: int, *, duration: float, longest_gap: float
) -> Indices:
    """Return the places of the `count` candidates that cover the video best."""
    total = len(candidates.times)
    reach = min(total + 1, REACH_SPACINGS * (total + 1) // count + 1)
    costs = _stretch_costs(candidates, taken, count, reach, duration)
    ends = np.concatenate([[0], candidates.times, [duration]])
    costs += GAP_PENALTY * _gap_excess(ends, reach, taken.times, longest_gap)
    costs[1:-1] += UNWANTED_PENALTY * candidates.unwanted[:, None]
    return _cheapest_path(costs, count) - 1


def _stretch_costs(
    candidates: Frames, taken: Taken, count: int, reach: int, duration: float
) -> Costs:
    """Return costs[j, n - 1]: that of the candidates between picks j - n and j.

    Places count from 1. Place 0 is the video's start and the last its end: both resemble nothing.
    So costs[5, 2] is what places 3 and 4 cost if 2 and 5 are picked, each by the nearer of those.
    """
    times = candidates.times
    vectors = candidates.vectors
    total = len(times)
    spacing = duration / count
    usual_lag = max(total // count // 2, 1)
    usual = _lengths(vectors[usual_lag:] - vectors[:-usual_lag])
    scale = (np.median(usual) if len(usual) else 0) + 1e-3

    def distance(difference: Features, seconds: Seconds) -> Costs:
        return np.asarray(_lengths(difference) / scale + TIME_SHARE * np.abs(seconds) / spacing)

    back = np.full((total + 2, reach + 1), np.inf)  # from place j to place j - n
    for lag in range(1, min(reach, total - 1) + 1):
        back[lag + 1 : -1, lag] = distance(
            vectors[lag:] - vectors[:-lag], times[lag:] - times[:-lag]
        )
    to_taken = np.full(total + 2, UNWANTED_PENALTY)
    for side in (-1, 0) if len(taken.times) else ():
        beside = np.clip(np.searchsorted(taken.times, times) + side, 0, len(taken.times) - 1)
        away = distance(vectors - taken.vectors[beside], times - taken.times[beside])
        to_taken[1:-1] = np.minimum(to_taken[1:-1], away)

    edges = np.concatenate([[0], (times[1:] + times[:-1]) / 2, [duration]])
    weights = np.pad(np.diff(edges) * ~candidates.unwanted / spacing, 1)
    costs = np.zeros((total + 2, reach))
    for lag in range(1, reach):  # the candidate `lag` before the later pick, in every stretch
        to_later = np.minimum(back[lag:, lag], to_taken[:-lag])
        to_earlier = back[:-lag, 1 : reach - lag + 1]
        costs[lag:, lag:] += weights[:-lag, None] * np.minimum(to_later[:, None], to_earlier)
    return costs


def _lengths(vectors: Features) -> Features:
    return np.asarray(np.sqrt(np.einsum("td,td->t", vectors, vectors)))


def _gap_excess(ends: Seconds, reach: int, taken: Seconds, longest_gap: float) -> Costs:
    """Return how far each stretch's gaps exceed the limit, laid out as its costs are.

    A stretch from 10 s to 40 s that holds a taken pick at 15 s has gaps of 5 s and 25 s.
    """
    starts = sliding_window_view(np.pad(ends, (reach, 0)), reach)[:-1, ::-1]
    marks = np.concatenate([[0], taken, ends[-1:]])

    def excess(gaps: Seconds) -> Costs:
        return np.asarray(np.maximum(gaps / longest_gap - 1, 0) ** 2 + 1e-2 * (gaps > longest_gap))

    between_marks = np.append(0, excess(np.diff(marks)).cumsum())
    first = np.searchsorted(marks[:-1], starts)
    last = np.searchsorted(marks, ends, side="right")[:, None] - 1
    split = (
        excess(marks[first] - starts)
        + (between_marks[last] - between_marks[first])
        + excess(ends[:, None] - marks[last])
    )
    return np.where(first <= last, split, excess(ends[:, None] - starts))


def _cheapest_path(costs: Costs, count: int) -> Indices:
    """Return the `count` places between the first and the last that cost least to step through.

    After each pick, `totals[reach + j]` is the least cost of reaching place j with it. Row j of
    `earlier` is a window onto those totals, backwards: with a reach of 3, row 5 holds the totals
    of places 4, 3 and 2, which lines up with `costs[5]`, the steps of length 1, 2 and 3 into 5.
    """
    places, reach = costs.shape
    totals = np.full(reach + places, np.inf)  # shifted, so that a step from before the start fails
    totals[reach] = 0
    earlier = sliding_window_view(totals, reach)[:, ::-1]
    steps = []
    low, high = 0, 1
    for pick in range(1, count + 2):
        held = slice(reach + low, reach + high)  # where the pick before this one may lie
        even = pick * (places - 1) // (count + 1)
        low = max(pick, even - CORRIDOR_CANDIDATES)
        high = min(places, even + CORRIDOR_CANDIDATES)
        options = earlier[low:high] + costs[low:high]
        totals[held] = np.inf
        totals[reach + low : reach + high] = options.min(axis=1)
        steps.append((low, (options.argmin(axis=1) + 1).astype(np.int32)))

    path = []
    place = places - 1
    for low, lags in reversed(steps):
        place -= int(lags[place - low])
        path.append(place)
    return np.array(path[-2::-1])
