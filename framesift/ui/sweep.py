"""The Budget tab's figures: each row's sampler at every K."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from ..backbones import HSV
from ..evaluation.metrics import distortion
from ..progress import report
from ..selection import Budget, select
from .clip import Clip
from .rows import Row, count_caught

LARGEST_K = 64


@dataclass(frozen=True)
class Trend:
    """One sampler's figures for K = 1, 2, 3 and so on."""

    row: Row
    distortions: list[float] = field(default_factory=list)
    catches: list[bool] = field(default_factory=list)  # whether it caught every known flash

    @property
    def smallest_catching_k(self) -> int | None:
        return self.catches.index(True) + 1 if any(self.catches) else None


@dataclass(frozen=True)
class Sweep:
    backbone: str
    budgets: range
    trends: list[Trend]


def yardstick(clip: Clip, backbone: str) -> str:
    """Return the backbone that all rows are measured in: the page's if that costs nothing more."""
    return backbone if clip.video.has_features(backbone) else HSV


def _is_free(row: Row) -> bool:
    """Say whether a row can try other budgets without sending more frames to a network."""
    budgets = map(Budget, range(1, LARGEST_K + 1))
    return not any(row.clip.frames_missing(row.sampler, budget) for budget in budgets)


def sweep(clip: Clip, rows: Sequence[Row], backbone: str) -> Sweep:
    clip.wait_until_read()
    for row in rows:
        row.job.follow()
    backbone = yardstick(clip, backbone)
    features = clip.video.features(backbone)
    budgets = range(1, min(LARGEST_K, len(features)) + 1)
    trends = [Trend(row) for row in rows if row.selection and _is_free(row)]
    for done, (trend, k) in enumerate(product(trends, budgets)):
        report("Trying every budget", done, len(trends) * len(budgets))
        selection = select(clip.video, k=k, sampler=trend.row.sampler)
        trend.distortions.append(distortion(features, selection.indices))
        trend.catches.append(count_caught(selection, clip.hidden) == len(clip.hidden))
    return Sweep(backbone, budgets, trends)
