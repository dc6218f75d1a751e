"""Sift: a pick for each brief event, and the rest to cover the video.

The scan has found the transients already (see `analysis.jumps` and `analysis.evidence`), so what
is left here is to spend the budget.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..analysis import Scan, Transient, Video
from ..backbones import HSV
from ..video import Indices, Timeline
from .appearance import Appearance
from .base import Choice, Curve, Event, Pick, Sampler, option
from .coverage import Candidates, cover

Weighed = list[tuple[float, Transient]]  # with their evidence, strongest first

CLEAR_EVIDENCE = 1.0  # log-odds from which a transient is called a brief event
FAINT_EVIDENCE = -5.0  # and below which it gets no pick
GAP_SPACINGS = 3
CANDIDATES_PER_PICK, SPARE_CANDIDATES = 8, 48
EMBEDDED_PER_PICK = 6  # half to check transients, half to cover the video
NETWORK_WEIGHT = 1.5
EDGE_SHOT_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class Sift(Sampler):
    """Looks at every frame for little more than the cost of decoding it."""

    name = "sift"
    title = "Sift"
    description = (
        "Checks every frame for things that appear and vanish, and covers the video with the "
        "picks that are left. It needs no neural network, so it is nearly as quick as decoding."
    )
    source = "framesift's own"

    backbone: str | None = None
    doubt: float = option(0.25, "Most of the budget to spend on events that are not sure", 0.0, 0.5)

    @property
    def uses_scan(self) -> bool:
        return True

    def frames_to_embed(self, video: Video, k: int) -> int:
        return (
            0 if self.backbone in (None, HSV) else min(EMBEDDED_PER_PICK * k, len(video.timeline))
        )

    def choose(self, video: Video, k: int) -> Choice:
        scan, timeline = video.scan(), video.timeline
        appearance = Appearance(scan, timeline)
        weighed = self._weigh(video, k)
        flashing = np.zeros(len(timeline) + 1, bool)
        for evidence, found in weighed:
            flashing[found.first : found.last + 1] |= evidence >= CLEAR_EVIDENCE
        cuts = [int(t) for t in appearance.cuts() if not flashing[t - 1 : t + 1].any()]

        picks = self._event_picks(weighed, edge_shots(cuts, scan, timeline), timeline, k)
        if len(picks) < k:
            taken = np.array([pick.index for pick in picks], np.intp)
            frames = self._cover(video, appearance, scan.blank | flashing[:-1], taken, k)
            shots = np.searchsorted(cuts, frames, side="right") + 1
            picks += [
                Pick(int(index), f"typical of shot {shot}", "cover")
                for index, shot in zip(frames, shots, strict=True)
            ]
        return Choice(picks, chance_curve(weighed, len(timeline)), [0, *cuts])

    def _weigh(self, video: Video, k: int) -> Weighed:
        """With a backbone, ask it whether the K likeliest differ in kind from what is around them."""
        transients = video.scan().transients
        evidence = np.array([found.evidence for found in transients])
        checked = [n for n, found in enumerate(transients) if not found.is_blank][:k]
        if self.backbone and checked:
            triples = [(t.best, t.first - 1, t.last + 1) for t in (transients[n] for n in checked)]
            features = video.features(self.backbone, np.ravel(triples)).reshape(len(checked), 3, -1)
            distances = 1 - features @ features.transpose(0, 2, 1)
            novelty, drift = distances[:, 0, 1:].min(axis=1), distances[:, 1, 2]
            evidence[checked] += NETWORK_WEIGHT * np.log((novelty + 0.02) / (drift + 0.02))
        return sorted(zip(evidence.tolist(), transients, strict=True), key=lambda pair: -pair[0])

    def _event_picks(
        self, weighed: Weighed, edges: list[Pick], timeline: Timeline, k: int
    ) -> list[Pick]:
        """Pick every clear event, then a few doubtful ones while half the budget is still free."""
        clear: list[Pick] = []
        doubtful: list[Pick] = []
        blank: list[Pick] = []
        bounds = timeline.edges
        for evidence, found in weighed:
            if evidence >= CLEAR_EVIDENCE and found.is_blank:
                blank.append(Pick(found.best, "blank flash", "possible"))
            elif evidence >= CLEAR_EVIDENCE:
                event = Event(float(bounds[found.first]), float(bounds[found.last + 1]), found.box)
                clear.append(Pick(found.best, "brief event", "event", event))
            elif evidence >= FAINT_EVIDENCE and not found.is_blank:
                doubtful.append(Pick(found.best, "sudden change", "possible"))
        # Blank flashes are often decoys. One is worth showing, if nothing better was found.
        others = {pick.index: pick for pick in (*edges, *([] if clear else blank[:1]), *doubtful)}
        for pick in clear:
            others.pop(pick.index, None)
        room = min(math.ceil(self.doubt * k), math.ceil(k / 2) - len(clear), k - 1)
        return clear[:k] + list(others.values())[: max(room, 0)]

    def _cover(
        self, video: Video, appearance: Appearance, unwanted: np.ndarray, taken: Indices, k: int
    ) -> Indices:
        timeline = video.timeline
        if self.backbone:
            frames = timeline.evenly(EMBEDDED_PER_PICK // 2 * k)
        else:
            frames = appearance.candidates(CANDIDATES_PER_PICK * k + SPARE_CANDIDATES)
        frames = np.setdiff1d(frames, taken)
        vectors = (
            video.features(self.backbone, frames) if self.backbone else appearance.vectors(frames)
        )
        candidates = Candidates(
            timeline.times[frames], vectors, unwanted[frames], timeline.duration
        )
        longest_gap = GAP_SPACINGS * timeline.duration / k
        return frames[
            cover(candidates, k - len(taken), taken=timeline.times[taken], longest_gap=longest_gap)
        ]


def edge_shots(cuts: list[int], scan: Scan, timeline: Timeline) -> list[Pick]:
    """Pick a very short first or last shot: a flash that lacks one of its two jumps."""
    spans = [(0, cuts[0]), (cuts[-1], len(timeline))] if cuts else []
    edges = timeline.edges
    return [
        Pick(middle, "very short shot", "possible")
        for start, end in spans
        if edges[end] - edges[start] <= EDGE_SHOT_SECONDS
        and not scan.blank[middle := (start + end) // 2]
    ]


def chance_curve(weighed: Weighed, frames: int) -> Curve:
    chances = np.zeros(frames)
    for evidence, found in weighed:
        chances[found.first : found.last + 1] = (1 + math.tanh(evidence / 2)) / 2
    return Curve("chance of a brief event", np.arange(frames), chances)
