"""Finding what is laid over the picture for some seconds: it jumps in, stays, and jumps out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...backbones import normalize
from ...video import Timeline
from ..boxes import bounding_box, box_slices, is_local
from ..samples import Samples
from .detection import Detection
from .evidence import MOST_SURPRISE
from .jumps import KEPT_SURPRISE, LONGEST_SECONDS, PEAKINESS, Jump

SHORTEST_OVERLAY_SECONDS = 0.9 * LONGEST_SECONDS  # anything shorter is a transient
LONGEST_OVERLAY_SECONDS = 15

# Log-odds of an overlay, for each unit of a clue.
SURPRISE_WEIGHT = 2.0  # the logarithm of the surprise that its two jumps share
SHAPE_WEIGHT = 10.0  # the cosine of their shapes
UNDOING_WEIGHT = 3.4  # the correlation of what came with what went
DRIFT_WEIGHT = -1.2  # how much it changed while it stayed, as a share of the jumps
BIAS = -13.5


class Overlay(Detection):
    """A detection of something that jumped in and out, so its span is exact to the frame."""


def find_overlays(
    jumps: Sequence[Jump], samples: Samples, timeline: Timeline
) -> Iterator[Detection]:
    """Pair each jump with the later one that is most like it, and yield what lies between."""
    if not jumps:
        return
    times = timeline.times[[jump.frame for jump in jumps]]
    arrived = np.array([jump.arrived.ravel() for jump in jumps])
    left = np.array([jump.left.ravel() for jump in jumps])
    arrived_shapes = normalize(np.sqrt(arrived))
    left_shapes = normalize(np.sqrt(left))
    starts = np.searchsorted(times, times + SHORTEST_OVERLAY_SECONDS)
    stops = np.searchsorted(times, times + LONGEST_OVERLAY_SECONDS)
    for number, later in enumerate(map(slice, starts, stops)):
        shared = np.minimum(arrived[number], left[later]).sum(axis=1) ** (1 / PEAKINESS)
        cosines = left_shapes[later] @ arrived_shapes[number]
        minutes = (times[later] - times[number]) / 60
        scores = shared * cosines / (1 + minutes)  # of two pairings, the shorter is likelier
        if len(scores) and scores.max() >= KEPT_SURPRISE / 2:
            best = scores.argmax()
            evidence = SURPRISE_WEIGHT * math.log(min(shared[best], MOST_SURPRISE))
            evidence += BIAS + SHAPE_WEIGHT * float(cosines[best])
            found = _examine(jumps[number], jumps[later.start + best], evidence, samples)
            if found:
                yield found


def _examine(arrival: Jump, departure: Jump, evidence: float, samples: Samples) -> Detection | None:
    """Add what the samples show to the evidence of two jumps. A pair of cuts is no overlay."""
    tiles = np.minimum(arrival.arrived, departure.left) ** (1 / PEAKINESS)
    box = bounding_box(tiles >= tiles.max() / 2)
    inside = samples.within(arrival.frame, departure.frame - 1)
    if not is_local(box) or not len(inside):
        return None
    middle = inside[len(inside) // 2]
    maps = samples.maps([inside[0] - 1, inside[0], middle, inside[-1], inside[-1] + 1])
    rows, columns = box_slices(box, samples.shape)
    before, first, _, last, after = maps[:, rows, columns].reshape(5, -1).astype(np.float32)
    came = first - before
    went = last - after
    undoing = came @ went / math.sqrt((came @ came) * (went @ went) + 1)
    drift = np.abs(first - last).mean() / (min(np.abs(came).mean(), np.abs(went).mean()) + 1)
    return Overlay(
        first=arrival.frame,
        last=departure.frame - 1,
        best=int(samples.frames[middle]),
        box=box,
        evidence=float(evidence + UNDOING_WEIGHT * undoing + DRIFT_WEIGHT * min(drift, 1)),
        contrast=maps[2].copy(),
    )
