"""The Budget tab's figures: each row's sampler at every K."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from ...budget import Budget
from ...comparison.verdicts import Verdict, flashes_within
from ...evaluation.metrics import distortion_in_range
from ...progress import report
from ...synflash import Hidden
from ...video import TimeRange
from ..resources import costs
from .clip import Clip
from .rows import Row

LARGEST_K = 64


@dataclass(frozen=True)
class Trend:
    """One sampler's figures for K = 1, 2, 3 and so on."""

    row: Row
    distortions: list[float] = field(default_factory=list)
    catches: list[bool] = field(default_factory=list)  # whether it caught every flash in the range

    @property
    def always_catching_k(self) -> int | None:
        """The K from which every K that was tried catches, or None if the largest misses.

        Catching at K = 2, 4 and 5 of 5 gives 4. The catch at 2 was luck, as 3 lost it again.
        """
        misses = [k for k, caught in enumerate(self.catches, start=1) if not caught]
        last_miss = max(misses, default=0)
        return last_miss + 1 if last_miss < len(self.catches) else None


@dataclass(frozen=True)
class Sweep:
    """The rows' trends, with distortion measured in `backbone`, and the range's flashes."""

    backbone: str
    budgets: range
    trends: list[Trend]
    flashes: list[Hidden]


def sweep(clip: Clip, rows: Sequence[Row], backbone: str, time_range: TimeRange) -> Sweep:
    """Inside a job, wait for the rows, and then try every K on them. No frame is embedded.

    Args:
        clip: The rows' video.
        rows: Those that have no picks, or would embed more frames at some K, are left out.
        backbone: The one to measure in, if its features are at hand.
        time_range: The rows' own.
    """
    clip.wait_until_read()
    for row in rows:
        row.job.follow()
    frames = len(clip.video.timeline)
    budgets = range(1, min(LARGEST_K, len(time_range.frames_in(clip.video.timeline))) + 1)
    trends = [Trend(row) for row in rows if row.selection and _embeds_nothing(row, budgets)]
    flashes = flashes_within(clip.flashes, time_range, clip.video.timeline)
    backbone = clip.free_backbone(backbone)
    with clip.pool.reserving_memory(frames * costs.PICKING_BYTES_PER_FRAME):
        features = clip.video.features(backbone)
        for done, (trend, k) in enumerate(product(trends, budgets)):
            report("Trying every budget", done, len(trends) * len(budgets))
            picks = clip.picker.select(trend.row.sampler, Budget(k), time_range)
            trend.distortions.append(distortion_in_range(features, picks))
            trend.catches.append(Verdict.of(picks, flashes).has_caught_all)
    return Sweep(backbone, budgets, trends, flashes)


def _embeds_nothing(row: Row, budgets: range) -> bool:
    picker = row.clip.picker
    return not any(picker.frames_missing(row.sampler, Budget(k), row.time_range) for k in budgets)
