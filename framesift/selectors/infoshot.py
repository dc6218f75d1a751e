"""InfoShot (Zhao et al., 2026): cut the video into K/2 shots, and take two frames from each.

With unit vectors, a mean of affinities A_ij is a dot product of sums, so no T x T matrix is made.
"""

import heapq
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, pairwise

import numpy as np

from ..analysis import Video
from ..backbones import HSV, Features, max_similarity
from ..errors import InputError
from ..progress import report
from ..video import Indices
from .base import Choice, Curve, Pick, Sampler, option
from .scores import Scores, rescale

FRAMES_PER_WINDOW_STEP = 20  # so the paper's longest shot, 300, gets its widest window, 15
BLOCK_FRAMES = 600  # only bounds memory
PICKS_PER_PART = 512
SCORES_PER_BLOCK = 256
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
    revision = 2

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
            value = getattr(self, low)
            limit = getattr(self, high)
            if value > limit:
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
            Pick(int(frames[i]), REASONS[role].format(bisect_right(starts, i)), role)
            for i, role in roles.items()
        ]
        curve = Curve("shot boundary score", frames, boundaries(self.window(len(features))))
        return Choice(picks, curve, [0, *frames[starts[1:]].tolist()])

    def window(self, length: int) -> int:
        """Return the boundary window for a segment of this many frames."""
        return min(max(length // FRAMES_PER_WINDOW_STEP, self.min_window), self.max_window)

    def segment(self, boundaries: Callable[[int], Scores], length: int, shots: int) -> list[int]:
        """Phase 1: split greedily at the largest B_t. Return each shot's first frame."""
        # A heap that gives shots longer than `max_shot` first, and then the highest score.
        splits: list[tuple[bool, float, int, int, int]] = []

        @cache
        def maxima(window: int) -> RangeMaximum:
            return RangeMaximum(boundaries(window))

        def offer(start: int, end: int) -> None:
            window = self.window(end - start)
            margin = max(window, self.min_shot)
            if end - start >= 2 * margin:
                t = maxima(window).argmax(start + margin, end - margin + 1)
                is_short = end - start <= self.max_shot
                heapq.heappush(splits, (is_short, -boundaries(window)[t], t, start, end))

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
        g = rescale(typicality(shot))
        v = rescale(volatility(shot, self.neighbourhood))
        common = int(np.argmax(self.lam * g - (1 - self.lam) * v))
        uniqueness = self.alpha * (1 - g) + (1 - self.alpha) * v
        uniqueness[common] = -np.inf
        return [common, int(uniqueness.argmax())]

    def _analysed(self, video: Video, k: int) -> Indices:
        timeline = video.timeline
        if self.analysis_fps is None:
            return np.arange(len(timeline))
        return timeline.uniform_indices(max(math.ceil(self.analysis_fps * timeline.duration), k))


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
    """Spend what Algorithm 1 leaves of the budget on the frames least like any pick.

    Comparing each pick with each frame is quadratic when the budget grows with the length. So the
    video has one part for every `PICKS_PER_PART` of the budget, and a frame is compared with the
    picks of its own part. The next pick still goes to whichever part needs it most.
    """
    is_picked = np.zeros(len(features), bool)
    is_picked[picked] = True
    if len(picked) + count == len(features):
        return np.flatnonzero(~is_picked).tolist()

    parts = math.ceil((len(picked) + count) / PICKS_PER_PART)
    edges = [len(features) * part // parts for part in range(parts + 1)]
    picks_by_part: list[list[int]] = [[] for _ in range(parts)]
    for index in picked:
        picks_by_part[bisect_right(edges, index) - 1].append(index)
    queues = [
        _farthest_first(features, start, end, picks)
        for (start, end), picks in zip(pairwise(edges), picks_by_part, strict=True)
    ]
    extra: list[int] = []
    for _, index in islice(heapq.merge(*queues), count):
        report("Spending the rest of the budget", len(extra), count)
        extra.append(index)
    return extra


def _farthest_first(
    features: Features, start: int, end: int, picked: list[int]
) -> Iterator[tuple[float, int]]:
    """Yield a part's other frames, each the least like all before it, after that likeness."""
    part = features[start:end]
    likeness = np.full(len(part), -np.inf, np.float32)
    latest = [index - start for index in picked]
    for _ in range(len(part) - len(picked)):
        if latest:
            likeness = np.maximum(likeness, max_similarity(part, latest))
            likeness[latest] = np.inf
        farthest = int(likeness.argmin())
        yield float(likeness[farthest]), start + farthest
        latest = [farthest]


class RangeMaximum:
    """Finds the highest score of any range without reading all of the range.

    A still video is split a few frames at a time, so reading all the rest each time is quadratic.
    """

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self._blocks: RangeMaximum | None = None  # of each block's highest score
        if len(scores) > SCORES_PER_BLOCK:
            firsts = np.arange(0, len(scores), SCORES_PER_BLOCK)
            self._blocks = RangeMaximum(np.maximum.reduceat(scores, firsts))

    def argmax(self, start: int, end: int) -> int:
        """Return the first place of the highest score from `start` up to `end`.

        With blocks of 10, the range 7 to 43 is read as 7-9, the best of blocks 1 to 3, and 40-42.
        """
        size = SCORES_PER_BLOCK
        if self._blocks is None or end - start <= 2 * size:
            return start + int(self.scores[start:end].argmax())
        first_block = start // size + 1
        last_block = (end - 1) // size
        best_block = self._blocks.argmax(first_block, last_block)
        candidates = (
            self.argmax(start, first_block * size),
            self.argmax(best_block * size, (best_block + 1) * size),
            self.argmax(last_block * size, end),
        )
        return max(candidates, key=lambda place: self.scores[place])
