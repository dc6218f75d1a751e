"""What a backbone adds to Sift: a second opinion on events, and features for coverage."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...analysis import Detection, Video
from ...backbones import Features
from ...video import Indices

EMBEDDED_PER_PICK = 6  # three to check an event, three to cover the video
NETWORK_WEIGHT = 1.5  # in log-odds
NETWORK_NOISE = 0.02  # a cosine distance that means nothing


class Reading(NamedTuple):
    """What Sift knows of a video, from its outline alone or with a backbone's help."""

    events: list[Detection]  # likeliest first
    candidates: Indices  # the frames that may cover the video
    describe: Callable[[Indices], Features]


def read_with(backbone: str, video: Video, k: int) -> Reading:
    """Embed, in one pass, 3 x K even frames and the K likeliest events with their neighbours."""
    events = list(video.outline().events)
    checked = [number for number, event in enumerate(events) if not event.is_blank][:k]
    triples = np.array([(e.best, e.first - 1, e.last + 1) for e in (events[n] for n in checked)])
    triples = triples.clip(0, len(video.timeline) - 1).astype(np.intp)
    candidates = video.timeline.uniform_indices(EMBEDDED_PER_PICK // 2 * k)
    embedded = np.union1d(candidates, triples)
    features = video.features(backbone, embedded)

    def describe(frames: Indices) -> Features:
        """A frame that was not embedded borrows the vector of the next that was."""
        return features[np.searchsorted(embedded[:-1], frames)]

    for number, triple in zip(checked, triples, strict=True):
        best, before, after = describe(triple)
        novelty = 1 - max(best @ before, best @ after)
        drift = 1 - before @ after
        support = NETWORK_WEIGHT * math.log((novelty + NETWORK_NOISE) / (drift + NETWORK_NOISE))
        events[number] = replace(events[number], evidence=events[number].evidence + support)
    return Reading(sorted(events, key=lambda event: -event.evidence), candidates, describe)
