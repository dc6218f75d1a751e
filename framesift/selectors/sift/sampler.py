"""Sift's steps, in order. The video's outline has its shots and events already."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import Detection, Video
from ...backbones import HSV, SIGLIP
from ..base import Choice, Curve, Needs, Pick, QueryMode, Sampler, option
from ..scores import sigmoid
from .filling import candidates_for, fill_budget
from .network import EMBEDDED_PER_PICK, Reading, read_with
from .novelty import take_different_things
from .querying import draw, in_order_of_need, probe_range
from .reasons import explain


@dataclass(frozen=True, kw_only=True)
class Sift(Sampler):
    """Looks at every frame for little more than the cost of decoding it."""

    name = "sift"
    title = "Sift"
    description = (
        "Gives each pick to something that no other pick shows: a flash, a passer-by, a slide or "
        "a scene. It needs no neural network, so it is nearly as quick as decoding."
    )
    source = "framesift's own"
    revision = 2

    backbone: str | None = None
    query: str | None = None
    doubtful_share: float = option(
        0.6, "Once events have this share of the frames, only sure ones get more", 0.0, 1.0
    )
    query_share: float = option(0.6, "The share of the picks that a query draws", 0.0, 1.0)

    @property
    def needs(self) -> Needs:
        backbone = self.backbone or None
        if backbone is None and self.query_mode is not QueryMode.NOTHING:
            backbone = SIGLIP
        return replace(Needs.of_backbone(backbone), scan=True, outline=True)

    def frames_to_embed(self, video: Video, k: int) -> int:
        wanted = 0 if self.backbone in (None, HSV) else EMBEDDED_PER_PICK * k
        if self.query is not None:
            wanted += max(probe_range(video, k))
        return min(wanted, len(video.timeline))

    def choose(self, video: Video, k: int) -> Choice:
        reading = self._read(video, k)
        picks = _different_things(reading, video, k, self.doubtful_share)
        curve = _event_curve(reading.events, len(video.timeline))
        if self.query is not None:
            picks, curve = self._follow(self.query, picks, video, k, fill=True)
        if len(picks) < k and self.doubtful_share:
            picks += _blank_flash(reading.events, picks)
        if len(picks) < k:
            picks = fill_budget(picks, reading, video, k)
        return Choice(picks, curve, video.outline().shot_starts.tolist())

    def choose_at_most(self, video: Video, k: int) -> Choice:
        reading = self._read(video, k)
        picks = _different_things(reading, video, k, doubtful_share=0)
        curve = _event_curve(reading.events, len(video.timeline))
        if self.query is not None and len(picks) == k:  # with fewer, nothing was left out
            picks, curve = self._follow(self.query, picks, video, k, fill=False)
        return Choice(picks, curve, video.outline().shot_starts.tolist())

    def _read(self, video: Video, k: int) -> Reading:
        return read_with(self.backbone, video, k) if self.backbone else _read_plainly(video, k)

    def _follow(
        self, query: str, picks: list[Pick], video: Video, k: int, *, fill: bool
    ) -> tuple[list[Pick], Curve]:
        """Let the query draw its share of the budget, and keep those picks that still fit."""
        fewest, most = probe_range(video, k)
        reading = _read_plainly(video, fewest)
        things = _different_things(reading, video, most, self.doubtful_share if fill else 0)
        probes = things
        if fill and len(things) < fewest:
            probes = fill_budget(things, reading, video, fewest)
        count = round(self.query_share * k)
        drawn, curve = draw(probes, count, video, self.backbone or SIGLIP, query)
        return in_order_of_need(drawn, picks, video.outline())[:k], curve


def _different_things(reading: Reading, video: Video, k: int, doubtful_share: float) -> list[Pick]:
    """Return up to `k` picks that each show something new, the most valuable first."""
    events = [event for event in reading.events if not event.is_blank]
    things = take_different_things(video.outline(), events, k, doubtful_share)
    return explain(things, video.outline(), video.timeline)


def _read_plainly(video: Video, k: int) -> Reading:
    outline = video.outline()
    candidates = video.timeline.uniform_indices(candidates_for(k))
    return Reading(outline.events, candidates, outline.miniatures.vectors)


def _blank_flash(events: Sequence[Detection], picks: Sequence[Pick]) -> list[Pick]:
    """Blank flashes are often decoys. Pick one, and only if no clear event shows anything."""
    clear = [event for event in events if event.is_clear]
    if not clear or not all(event.is_blank for event in clear):
        return []
    is_taken = any(pick.index == clear[0].best for pick in picks)
    return [] if is_taken else [Pick(clear[0].best, "blank flash", "possible")]


def _event_curve(events: Sequence[Detection], frames: int) -> Curve:
    odds = np.full(frames, -np.inf)
    for event in reversed(events):  # so that the likeliest is written last
        odds[event.first : event.last + 1] = event.evidence
    return Curve("chance of an event", np.arange(frames), sigmoid(odds))
