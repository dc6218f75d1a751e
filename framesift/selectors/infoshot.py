"""InfoShot (Zhao et al., 2026): cut the video into K/2 shots, and take two frames from each.

With unit vectors, a mean of affinities A_ij is a dot product of sums, so no T x T matrix is made.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np

from ..analysis import Video
from ..backbones import HSV, Features, best_likeness
from ..errors import InputError
from ..video import Indices
from .base import Choice, Curve, Pick, Sampler, option
from .scores import Scores, rescale

FRAMES_PER_WINDOW_STEP = 20  # so the paper's longest shot, 300, gets its widest window, 15
BLOCK_FRAMES = 600  # only bounds memory
REASONS = {"common": "typical of shot {}", "unique": "stands out in shot {}"}


@dataclass(frozen=True, kw_only=True)
class InfoShot(Sampler):
    """Algorithm 1 of the paper, with the settings of its section 4.2."""

    name = "infoshot"
    title = "InfoShot"
    description = (
        "Splits the video into shots and takes the most typical and the most unusual frame of "
        "each. It runs a neural network on every frame, which is thorough but slow."
    )
    source = "Zhao et al., Shot-Aware Frame Sampling for Video Understanding, 2026"

    backbone: str = "resnet50"
    lam: float = option(0.7, "Lambda: for the common frame, typical (1) or steady (0)", 0.0, 1.0)
    alpha: float = option(0.5, "Alpha: for the unique frame, atypical (1) or sudden (0)", 0.0, 1.0)
    neighbourhood: int = option(1, "Frames on each side that sudden change is judged by", 1, 100)
    min_window: int = option(3, "Fewest frames compared on each side of a cut", 1, 100)
    max_window: int = option(15, "Most frames compared on each side of a cut", 1, 100)
    min_shot: int = option(3, "Shortest shot, in frames", 1, 10_000)
    max_shot: int = option(300, "Shots of more frames than this are split first", 1, 1_000_000)
    analysis_fps: float | None = option(None, "Frames a second to embed; unset, all", 0.01, 1000.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        for low, high in (("min_window", "max_window"), ("min_shot", "max_shot")):
            if (value := getattr(self, low)) > (limit := getattr(self, high)):
                raise InputError(f"{low} must be at most {high} ({limit}), got {value}")

    def frames_to_embed(self, video: Video, k: int) -> int:
        return 0 if self.backbone == HSV else len(self._analysed(video, k))

    def choose(self, video: Video, k: int) -> Choice:
        frames = self._analysed(video, k)
        features = video.features(self.backbone, frames if self.analysis_fps else None)
        boundaries = cache(partial(boundary_scores, features))
        starts = self.segment(boundaries, len(features), shots=max(k // 2, 1))

        roles: dict[int, str] = {}
        for start, end in pairwise([*starts, len(features)]):
            keyframes = (start + i for i in self.keyframes(features[start:end])[:k])
            roles.update(zip(keyframes, ("common", "unique"), strict=False))
        roles.update(dict.fromkeys(least_covered(features, list(roles), k - len(roles)), "unique"))

        picks = [
            Pick(int(frames[i]), REASONS[role].format(np.searchsorted(starts, i, "right")), role)
            for i, role in roles.items()
        ]
        curve = Curve("shot boundary score", frames, boundaries(self.window(len(features))))
        return Choice(picks, curve, [0, *frames[starts[1:]].tolist()])

    def window(self, length: int) -> int:
        """Return the boundary window for a segment of this many frames."""
        return min(max(length // FRAMES_PER_WINDOW_STEP, self.min_window), self.max_window)

    def segment(self, boundaries: Callable[[int], Scores], length: int, shots: int) -> list[int]:
        """Phase 1: split greedily at the largest B_t. Return each shot's first frame."""
        splits: list[tuple[bool, float, int, int, int]] = []

        def offer(start: int, end: int) -> None:
            window = self.window(end - start)
            margin = max(window, self.min_shot)
            if end - start >= 2 * margin:
                scores = boundaries(window)[start + margin : end - margin + 1]
                t = start + margin + int(scores.argmax())
                heapq.heappush(splits, (end - start <= self.max_shot, -scores.max(), t, start, end))

        starts = [0]
        offer(0, length)
        while splits and len(starts) < shots:
            *_, t, start, end = heapq.heappop(splits)
            starts.append(t)
            offer(start, t)
            offer(t, end)
        return sorted(starts)

    def keyframes(self, shot: Features) -> list[int]:
        """Phase 2 (Eq. 8): return a shot's common frame, then its unique one."""
        if len(shot) == 1:
            return [0]
        g, v = rescale(typicality(shot)), rescale(volatility(shot, self.neighbourhood))
        common = int(np.argmax(self.lam * g - (1 - self.lam) * v))
        uniqueness = self.alpha * (1 - g) + (1 - self.alpha) * v
        uniqueness[common] = -np.inf
        return [common, int(uniqueness.argmax())]

    def _analysed(self, video: Video, k: int) -> Indices:
        timeline = video.timeline
        if self.analysis_fps is None:
            return np.arange(len(timeline))
        return timeline.evenly(max(math.ceil(self.analysis_fps * timeline.duration), k))


def boundary_scores(features: Features, window: int) -> Scores:
    """Eq. 6 for every t, or 0 where a window would leave the video.

    With m+ and m- the two windows' means, B_t = (m+.m+ + m-.m-) / 2 - m+.m- = |m+ - m-|^2 / 2.
    """
    scores = np.zeros(len(features))
    for first in range(window, len(features) - window + 1, BLOCK_FRAMES):
        block = features[first - window : first + BLOCK_FRAMES + window - 1]
        running = np.zeros((len(block) + 1, block.shape[1]))
        np.cumsum(block, axis=0, dtype=np.float64, out=running[1:])
        sums = running[window:] - running[:-window]
        shift = sums[window:] - sums[:-window]
        scores[first : first + len(shift)] = np.einsum("td,td->t", shift, shift) / (2 * window**2)
    return scores


def typicality(shot: Features) -> Scores:
    """g_i of Eq. 7: the mean affinity to the shot's other frames."""
    to_all = np.einsum("td,d->t", shot, shot.sum(axis=0, dtype=np.float64))
    return np.asarray((to_all - affinity(shot, shot)) / (len(shot) - 1))


def volatility(shot: Features, neighbourhood: int) -> Scores:
    """v_i of Eq. 7: one less the mean affinity to the frames nearby in the shot."""
    total, count = np.zeros((2, len(shot)))
    for lag in range(1, min(neighbourhood, len(shot) - 1) + 1):
        alike = affinity(shot[lag:], shot[:-lag])
        for side in (slice(lag, None), slice(-lag)):
            total[side] += alike
            count[side] += 1
    return np.asarray(1 - total / count)


def affinity(first: Features, second: Features) -> Scores:
    """Return the cosine of each pair of rows."""
    return np.asarray(np.einsum("td,td->t", first, second, dtype=np.float64))


def least_covered(features: Features, picked: list[int], count: int) -> list[int]:
    """Spend what Algorithm 1 leaves of the budget on the frames least like any pick."""
    extra: list[int] = []
    likeness = np.full(len(features), -np.inf, np.float32)
    while len(extra) < count:
        latest = extra[-1:] or picked
        likeness = np.maximum(likeness, best_likeness(features, latest))
        likeness[latest] = np.inf
        extra.append(int(likeness.argmin()))
    return extra
