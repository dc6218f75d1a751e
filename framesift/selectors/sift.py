"""Sift: a pick for each brief event, and the rest to cover the video.

The scan has found the transients already (see `analysis.jumps` and `analysis.evidence`), so what
is left here is to spend the budget.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..analysis import Scan, Transient, Video
from ..backbones import HSV, SIGLIP, Features
from ..video import Indices, Timeline
from .appearance import Appearance
from .base import Choice, Curve, Event, Pick, Sampler, option
from .coverage import Candidates, Taken, cover
from .scores import RELEVANCE, chance, rescale, spread

Weighed = list[tuple[float, Transient]]  # each with its evidence, strongest first
Suggestions = list[tuple[float, Pick]]

# Evidence is in log-odds.
CLEAR_EVIDENCE = 0.5  # from here, a transient is called a brief event
BLANK_EVIDENCE, EDGE_SHOT_EVIDENCE = -1.5, -2.0  # where such picks rank among the others
FAINT_EVIDENCE = -5.0  # below this, it gets no pick

GAP_SPACINGS = 3
CANDIDATES_PER_PICK, SPARE_CANDIDATES = 8, 48
EMBEDDED_PER_PICK = 6  # three to check a transient, three to cover the video
FEWEST_PROBES = 24  # frames that are compared with a query
QUERY_POWER = 3  # as in BOLT
NETWORK_WEIGHT, NETWORK_NOISE = 1.5, 0.02
EDGE_SHOT_SECONDS = 0.5
MOSTLY = 0.9


class Look(NamedTuple):
    """What Sift knows of a video, from the scan alone or with a backbone's help."""

    weighed: Weighed
    candidates: Indices
    describe: Callable[[Indices], Features]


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
    query: str | None = None
    doubtful_share: float = option(
        0.6, "Once events have this share of the frames, only sure ones get more", 0.0, 1.0
    )
    query_share: float = option(
        0.6, "Of the picks that events leave, the share that a query draws", 0.0, 1.0
    )

    @property
    def backbone_name(self) -> str | None:
        return self.backbone or (None if self.query is None else SIGLIP)

    @property
    def uses_scan(self) -> bool:
        return True

    def frames_to_embed(self, video: Video, k: int) -> int:
        wanted = 0 if self.backbone in (None, HSV) else EMBEDDED_PER_PICK * k
        if self.query is not None:  # a backbone's even frames serve as the probes, if as many
            is_shared = wanted and probes_for(k) > FEWEST_PROBES
            wanted += 0 if is_shared else probes_for(k)
        return min(wanted, len(video.timeline))

    def choose(self, video: Video, k: int) -> Choice:
        scan, timeline = video.scan(), video.timeline
        appearance = Appearance(scan, timeline)
        if self.backbone:
            weighed, candidates, describe = look_with(self.backbone, video, k)
        else:
            weighed = [(found.evidence, found) for found in scan.transients]
            candidates = appearance.candidates(candidates_for(k))
            describe = appearance.vectors

        flashing = np.zeros(len(timeline), bool)
        for evidence, found in weighed:
            is_flash = evidence >= (FAINT_EVIDENCE if found.is_blank else CLEAR_EVIDENCE)
            flashing[found.first : found.last + 1] = is_flash
        cuts = appearance.cuts(flashing)
        suggested = events(weighed, timeline) + blank_flash(weighed)
        picks = self._afford(suggested + edge_shots(cuts, scan, timeline), k)

        blank = scan.blank & (scan.blank.mean() < MOSTLY)  # else plain colour is the subject
        curve = chance_curve(weighed, len(timeline))

        if self.query is not None and len(picks) < k:
            curve = relevance_curve(self.backbone or SIGLIP, self.query, video, appearance, k)
            weights = rescale(curve.values) ** QUERY_POWER * ~(blank | flashing)[curve.indices]
            is_free = ~np.isin(curve.indices, [pick.index for pick in picks])
            drawn = spread(weights[is_free], round(self.query_share * (k - len(picks))))
            picks += [
                Pick(index, "matches the query", "relevant")
                for index in curve.indices[is_free][drawn].tolist()
            ]

        if len(picks) < k:
            taken = np.array(sorted(pick.index for pick in picks), np.intp)
            frames = np.setdiff1d(candidates, taken)
            # The few picks that many events leave need no more candidates than a small budget.
            frames = frames[:: math.ceil(len(frames) / (2 * candidates_for(k - len(taken))))]
            places = cover(
                Candidates(timeline.times[frames], describe(frames), (blank | flashing)[frames]),
                Taken(timeline.times[taken], describe(taken)),
                k - len(taken),
                duration=timeline.duration,
                longest_gap=GAP_SPACINGS * timeline.duration / k,
            )
            for index in frames[places].tolist():
                shot = np.searchsorted(cuts, index, side="right") + 1
                picks.append(Pick(index, f"typical of shot {shot}", "cover"))
        return Choice(picks, curve, [0, *cuts])

    def _afford(self, suggested: Suggestions, k: int) -> list[Pick]:
        """Take the likeliest first. Each raises the bar for the next, up to a clear event's."""
        picks: dict[int, Pick] = {}
        room = self.doubtful_share * k
        for evidence, pick in sorted(suggested, key=lambda pair: -pair[0]):
            spent = (len(picks) + 0.5) / room if len(picks) + 1 <= room else 1
            bar = FAINT_EVIDENCE + spent * (CLEAR_EVIDENCE - FAINT_EVIDENCE)
            if evidence >= bar and len(picks) < k:
                picks.setdefault(pick.index, pick)
        return list(picks.values())


def candidates_for(picks: int) -> int:
    return CANDIDATES_PER_PICK * picks + SPARE_CANDIDATES


def probes_for(picks: int) -> int:
    return max(EMBEDDED_PER_PICK // 2 * picks, FEWEST_PROBES)


def relevance_curve(
    backbone: str, query: str, video: Video, appearance: Appearance, k: int
) -> Curve:
    """Compare a few even frames with the query. Each between takes after its likest neighbour."""
    probes, frames = (video.timeline.evenly(count(k)) for count in (probes_for, candidates_for))
    after = np.searchsorted(probes, frames)
    beside = np.stack([after - 1, after]).clip(0, len(probes) - 1)
    unlikeness = np.linalg.norm(
        appearance.vectors(probes)[beside] - appearance.vectors(frames), axis=2
    )
    nearer = np.choose(unlikeness.argmin(axis=0), beside)
    return Curve(RELEVANCE, frames, video.relevance(backbone, query, probes)[nearer])


def look_with(backbone: str, video: Video, k: int) -> Look:
    """Embed, in one pass, 3K even frames and the K likeliest transients with their neighbours."""
    transients = video.scan().transients
    checked = [number for number, found in enumerate(transients) if not found.is_blank][:k]
    triples = [(t.best, t.first - 1, t.last + 1) for t in (transients[n] for n in checked)]
    candidates = video.timeline.evenly(EMBEDDED_PER_PICK // 2 * k)
    embedded = np.union1d(candidates, np.array(triples, np.intp))
    features = video.features(backbone, embedded)

    def describe(frames: Indices) -> Features:
        """A frame that was not embedded borrows the vector of the next that was."""
        return features[np.searchsorted(embedded[:-1], frames)]

    evidence = [found.evidence for found in transients]
    for number, triple in zip(checked, triples, strict=True):
        best, before, after = describe(np.array(triple))
        novelty, drift = 1 - max(best @ before, best @ after), 1 - before @ after
        ratio = (novelty + NETWORK_NOISE) / (drift + NETWORK_NOISE)
        evidence[number] += NETWORK_WEIGHT * math.log(ratio)
    weighed = sorted(zip(evidence, transients, strict=True), key=lambda pair: -pair[0])
    return Look(weighed, candidates, describe)


def events(weighed: Weighed, timeline: Timeline) -> Suggestions:
    """Suggest the best frame of each transient that shows something."""
    edges = timeline.edges
    suggested = []
    for evidence, found in weighed:
        if evidence >= CLEAR_EVIDENCE and not found.is_blank:
            event = Event(float(edges[found.first]), float(edges[found.last + 1]), found.box)
            suggested.append((evidence, Pick(found.best, "brief event", "event", event)))
        elif not found.is_blank:
            suggested.append((evidence, Pick(found.best, "sudden change", "possible")))
    return suggested


def blank_flash(weighed: Weighed) -> Suggestions:
    """Blank flashes are often decoys. Suggest one, and only if no clear event shows anything."""
    clear = [found for evidence, found in weighed if evidence >= CLEAR_EVIDENCE]
    if clear and all(found.is_blank for found in clear):
        return [(BLANK_EVIDENCE, Pick(clear[0].best, "blank flash", "possible"))]
    return []


def edge_shots(cuts: list[int], scan: Scan, timeline: Timeline) -> Suggestions:
    """Suggest a very short first or last shot: a flash that lacks one of its two jumps."""
    spans = [(0, cuts[0]), (cuts[-1], len(timeline))] if cuts else []
    edges = timeline.edges
    return [
        (EDGE_SHOT_EVIDENCE, Pick(middle, "very short shot", "possible"))
        for start, end in spans
        if edges[end] - edges[start] <= EDGE_SHOT_SECONDS
        and not scan.blank[middle := (start + end) // 2]
    ]


def chance_curve(weighed: Weighed, frames: int) -> Curve:
    odds = np.full(frames, -np.inf)
    for evidence, found in weighed:
        odds[found.first : found.last + 1] = evidence
    return Curve("chance of a brief event", np.arange(frames), chance(odds))
