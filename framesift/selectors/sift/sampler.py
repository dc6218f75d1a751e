"""Sift's steps, in order. The video's outline has its shots and events already."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ...analysis import Detection, Video
from ...backbones import HSV, SIGLIP
from ..base import Choice, Curve, Needs, Pick, QueryMode, Sampler, option
from ..scores import inverse_cdf_sample, rescale, sigmoid
from .filling import candidates_for, fill_budget
from .network import (
    EMBEDDED_PER_PICK,
    FEWEST_PROBES,
    Reading,
    probes_for,
    read_with,
    relevance_curve,
)
from .novelty import take_different_things
from .reasons import explain

QUERY_POWER = 3  # as in BOLT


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
    query_share: float = option(
        0.6, "Of the picks that events leave, the share that a query draws", 0.0, 1.0
    )

    @property
    def needs(self) -> Needs:
        backbone = self.backbone or None
        if backbone is None and self.query_mode is not QueryMode.NOTHING:
            backbone = SIGLIP
        return replace(Needs.of_backbone(backbone), scan=True, outline=True)

    def frames_to_embed(self, video: Video, k: int) -> int:
        wanted = 0 if self.backbone in (None, HSV) else EMBEDDED_PER_PICK * k
        if self.query is not None:  # a backbone's even frames serve as the probes, if as many
            is_shared = wanted and probes_for(k) > FEWEST_PROBES
            wanted += 0 if is_shared else probes_for(k)
        return min(wanted, len(video.timeline))

    def choose(self, video: Video, k: int) -> Choice:
        return self._choose(video, k, fill=True)

    def choose_at_most(self, video: Video, k: int) -> Choice:
        return self._choose(video, k, fill=False)

    def _choose(self, video: Video, k: int, *, fill: bool) -> Choice:
        outline = video.outline()
        reading = read_with(self.backbone, video, k) if self.backbone else _read(video, k)
        events = [event for event in reading.events if not event.is_blank]
        doubtful_share = self.doubtful_share if fill else 0
        things = take_different_things(outline, events, k, doubtful_share)
        picks = explain(things, outline, video.timeline)
        curve = _event_curve(reading.events, len(video.timeline))

        if self.query is not None:
            frames = video.timeline.uniform_indices(candidates_for(k))
            curve = relevance_curve(self.backbone or SIGLIP, self.query, video, frames, k)
            picks = self._follow_query(picks, curve, video, k if fill else len(picks))
        if fill and len(picks) < k and doubtful_share:
            picks += _blank_flash(reading.events, picks)
        if fill and len(picks) < k:
            picks = fill_budget(picks, reading, video, k)
        return Choice(picks, curve, outline.shot_starts.tolist())

    def _follow_query(self, picks: list[Pick], curve: Curve, video: Video, k: int) -> list[Pick]:
        """Keep the events, draw picks by likeness to the query, then keep the unseen shots."""
        outline = video.outline()
        kept = [pick for pick in picks if pick.event]
        weights = rescale(curve.values) ** QUERY_POWER * ~outline.is_atypical[curve.indices]
        is_free = ~np.isin(curve.indices, [pick.index for pick in kept])
        places = inverse_cdf_sample(weights[is_free], round(self.query_share * (k - len(kept))))
        drawn = curve.indices[is_free][places]
        kept += [Pick(index, "drawn by the query", "relevant") for index in drawn.tolist()]

        views = [pick for pick in picks if not pick.event]
        shots = outline.shots_of(np.array([view.index for view in views], np.intp))
        is_unseen = ~np.isin(shots, outline.shots_of(drawn))
        return [*kept, *compress(views, is_unseen)][:k]


def _read(video: Video, k: int) -> Reading:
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
