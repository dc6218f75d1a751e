"""The Budget tab's figures: each row's sampler at every K."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from ...evaluation.metrics import distortion
from ...progress import report
from ...selection import Budget
from ..resources import costs
from .clip import Clip
from .rows import Row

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
    """The rows' trends, with distortion measured in `backbone`."""

    backbone: str
    budgets: range
    trends: list[Trend]


def sweep(clip: Clip, rows: Sequence[Row], backbone: str) -> Sweep:
    """Inside a job, wait for the rows, and then try every K on them. No frame is embedded.

    Args:
        clip: The rows' video.
        rows: Those that have no picks, or would embed more frames at some K, are left out.
        backbone: The one to measure in, if its features are at hand.
    """
    clip.wait_until_read()
    for row in rows:
        row.job.follow()
    frames = len(clip.video.timeline)
    budgets = range(1, min(LARGEST_K, frames) + 1)
    trends = [Trend(row) for row in rows if row.selection and _embeds_nothing(row, budgets)]
    backbone = clip.free_backbone(backbone)
    with clip.pool.reserving_memory(frames * costs.PICKING_BYTES_PER_FRAME):
        features = clip.video.features(backbone)
        for done, (trend, k) in enumerate(product(trends, budgets)):
            report("Trying every budget", done, len(trends) * len(budgets))
            indices = clip.picker.select(trend.row.sampler, Budget(k)).indices
            trend.distortions.append(distortion(features, indices))
            trend.catches.append(clip.flashes_caught_by(indices) == len(clip.flashes))
    return Sweep(backbone, budgets, trends)


def _embeds_nothing(row: Row, budgets: range) -> bool:
    return not any(row.clip.picker.frames_missing(row.sampler, Budget(k)) for k in budgets)
