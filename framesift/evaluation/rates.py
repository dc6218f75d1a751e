"""Rates, and how sure they and their differences are."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Z_95 = 1.959964


class Tally(NamedTuple):
    """One video's part in a rate."""

    successes: float
    trials: float


@dataclass(frozen=True)
class Difference:
    """One rate less another, with its 95% confidence interval. It prints in percentage points."""

    value: float
    low: float
    high: float

    @property
    def is_significant(self) -> bool:
        """Whether the interval omits 0."""
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        value, low, high = (round(100 * x, 1) + 0.0 for x in (self.value, self.low, self.high))
        return f"{value:+.1f} ({low:+.1f} to {high:+.1f})"


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1. It prints as a percentage with its 95% confidence interval."""

    value: float
    trials: float
    videos: Mapping[str, Tally] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Rate | None":
        """Return the share of outcomes that are true, or None if there are none."""
        return cls(fmean(outcomes), len(outcomes)) if outcomes else None

    @classmethod
    def pooled(cls, tallies: Iterable[tuple[str, Tally]]) -> "Rate | None":
        """Count every trial alike, given each tally after its video's name."""
        videos = _summed(tallies)
        if not videos:
            return None
        successes, trials = map(math.fsum, zip(*videos.values(), strict=True))
        return cls(successes / trials, trials, videos)

    @classmethod
    def mean(cls, rates: Iterable["Rate | None"]) -> "Rate | None":
        """Average those rates that exist with equal weight. Small groups make it less sure."""
        known = [rate for rate in rates if rate]
        if not known:
            return None
        videos = _summed(
            (video, Tally(successes / rate.trials, trials / rate.trials))
            for rate in known
            for video, (successes, trials) in rate.videos.items()
        )
        trials = len(known) ** 2 / sum(1 / rate.trials for rate in known)
        return cls(fmean(rate.value for rate in known), trials, videos)

    def by_video(self) -> "Rate":
        """Count every video alike, however many trials it has."""
        videos = {video: Tally(s / trials, 1) for video, (s, trials) in self.videos.items()}
        return Rate(fmean(tally.successes for tally in videos.values()), len(videos), videos)

    def harmonic_mean(self, other: "Rate") -> "Rate":
        """Return the F1 of two rates that weigh the same videos alike."""
        total = self.value + other.value or 1
        # F1 is exactly this weighted sum of the two, which gives each video its part in it.
        # For 0.5 and 1, the weights are 8/9 and 2/9, and F1 is 4/9 + 2/9 = 2/3.
        mine = 2 * (other.value / total) ** 2
        theirs = 2 * (self.value / total) ** 2
        videos = {
            video: Tally(mine * successes + theirs * other.videos[video].successes, trials)
            for video, (successes, trials) in self.videos.items()
        }
        return Rate(mine * self.value + theirs * other.value, self.trials, videos)

    def minus(self, baseline: "Rate") -> Difference:
        """Compare video by video, since the trials of one video succeed and fail together.

        Two made-up videos, one won outright and one lost, keep a few alike videos from seeming
        sure. With one trial a video, that is Bonett and Price's interval for paired proportions.
        """
        mine, my_weights = self._parts(baseline.videos)
        theirs, their_weights = baseline._parts(baseline.videos)
        made_up = 1 / len(mine)
        gains = np.append(mine - theirs, [made_up, -made_up])
        weights = np.append((my_weights + their_weights) / 2, [made_up, made_up])
        centre = float(gains.sum() / weights.sum())
        reach = Z_95 * float(np.linalg.norm(gains - centre * weights) / weights.sum())
        value = self.value - baseline.value
        return Difference(value, max(-1.0, centre - reach), min(1.0, centre + reach))

    def _parts(self, videos: Iterable[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return each video's part of the rate, and its part of the trials."""
        successes, trials = np.array([self.videos[video] for video in videos]).T
        return successes / trials.sum(), trials / trials.sum()

    def __str__(self) -> str:
        low, high = wilson_interval(self.value, self.trials)
        return f"{100 * self.value:.1f} ({100 * low:.1f}-{100 * high:.1f})"


def wilson_interval(rate: float, trials: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval, which stays honest at rates near 0 and 1."""
    weight = Z_95**2 / trials
    centre = (rate + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def _summed(tallies: Iterable[tuple[str, Tally]]) -> dict[str, Tally]:
    sums: dict[str, Tally] = defaultdict(lambda: Tally(0, 0))
    for video, (successes, trials) in tallies:
        if trials:
            sums[video] = Tally(sums[video].successes + successes, sums[video].trials + trials)
    return dict(sums)
