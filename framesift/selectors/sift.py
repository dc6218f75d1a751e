"""Sift: brief events first, then coverage."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Video
from .base import Choice, Curve, Event, Pick, Sampler


@dataclass(frozen=True, kw_only=True)
class Sift(Sampler):
    """Looks at every frame for little more than the cost of decoding it."""

    name = "sift"
    title = "Sift"
    description = (
        "Checks every frame for things that appear and vanish, and covers the video with the "
        "frames that are left. It needs no neural network, so it is nearly as quick as decoding."
    )
    source = "framesift's own"

    backbone: str | None = None

    @property
    def uses_scan(self) -> bool:
        return True

    def choose(self, video: Video, k: int) -> Choice:
        scan, edges = video.scan(), video.timeline.edges
        picks = {
            t.best: Pick(
                t.best, "brief event", "event", Event(edges[t.first], edges[t.last + 1], t.box)
            )
            for t in scan.transients[: (k + 1) // 2]
        }
        for index in [*video.timeline.evenly(max(1, k - len(picks))).tolist(), *range(2 * k)]:
            if len(picks) < k:
                picks.setdefault(index, Pick(index, "typical of 0:00 to 0:04", "cover"))
        values = np.zeros(len(edges) - 1)
        for t in scan.transients:
            values[t.first : t.last + 1] = t.evidence
        return Choice(
            list(picks.values()), Curve("evidence of a brief event", np.arange(len(values)), values)
        )
