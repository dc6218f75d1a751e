"""Reasons to doubt a detection that lie outside it, in the seconds around it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...backbones import normalize
from ...video import Pixels, Timeline
from ..boxes import area, box_slices
from ..contrast import FLAT, content
from ..likeness import NOISE_LEVEL, box_difference
from ..samples import SAMPLES_PER_SECOND, Samples
from .detection import Detection, frames_in
from .jumps import Jump

CONTEXT_SECONDS = 20  # on each side
OWN_FRAMES = 2  # jumps this near to a detection are the steps of its wipe or fade
SAME_SHAPE = 0.6  # the cosine of a jump with a box
HARMLESS_LOCAL_JUMPS, HARMLESS_CUTS = 0.5, 6
NEW_PIXELS = 24  # of 768
DIMMED_CONTENT = 0.6
ABSENCE_AREA, ABSENCE_CONTENT = 0.05, 0.3
FROZEN_MOTION = 0.3  # a camera's noise makes more
FROZEN_REACH = 2 * SAMPLES_PER_SECOND
UNRETURNED_SHARE = 0.7  # of the change, which stays where nothing has returned
UNRETURNED_LOCAL_DOUBT, UNRETURNED_WHOLE_DOUBT = 9, 4.5  # a flash may hide a cut
FAMILIAR_DOUBT = 8  # in log-odds, for an exact repeat


def mark_blanks(transients: Iterable[Detection], samples: Samples) -> Iterator[Detection]:
    """Count a dip to black or a flash of light as blank, even if a logo or a caption stays.

    These fill the picture and show nothing new. A doubtful one that hides nothing is left out.
    """
    for found in transients:
        if found.is_blank or found.is_local:
            yield found
            continue
        start, stop = np.searchsorted(samples.frames, [found.first, found.last + 1])
        sides = samples.maps([start - 1, stop])
        if min(_count_new_pixels(found.contrast, side) for side in sides) >= NEW_PIXELS:
            yield found
        elif found.is_clear or _richness(found.contrast[None]) < DIMMED_CONTENT * _richness(sides):
            yield replace(found, is_blank=True)


def _count_new_pixels(contrast: Pixels, other: Pixels) -> int:
    """Count the pixels that show something which another map does not, however it is dimmed."""
    own, plain = (maps - np.array(FLAT, np.float32) for maps in (contrast, other))
    dimmed = plain * np.vdot(own, plain) / (np.vdot(plain, plain) + 1)
    shown = np.abs(own).max(axis=2)
    apart = np.minimum(np.abs(own - plain).max(axis=2), np.abs(own - dimmed).max(axis=2))
    return int(np.count_nonzero(np.minimum(apart, shown) > 2 * NOISE_LEVEL + shown / 4))


def _richness(maps: Pixels) -> float:
    return float(content(maps).mean())


def is_an_absence(found: Detection, samples: Samples) -> bool:
    """Say whether a large box only goes empty for a while, as a panel does while it reloads."""
    start, stop = np.searchsorted(samples.frames, [found.first, found.last + 1])
    if not found.is_local or area(found.box) < ABSENCE_AREA or not samples.are_calm([start])[0]:
        return False
    rows, columns = box_slices(found.box, samples.shape)
    maps = np.concatenate([found.contrast[None], samples.maps([start - 1, stop])])
    during, *sides = content(maps)[:, rows, columns].mean(axis=(1, 2))
    return bool(during < ABSENCE_CONTENT * min(sides))


def doubt_recurring(
    detections: Sequence[Detection], jumps: Sequence[Jump], timeline: Timeline, weight: float
) -> list[Detection]:
    """Doubt what appears where things keep appearing: captions, a mouth, one quick cut of many.

    Fourteen other jumps in a subtitle's box cost it `weight` x ln(15 / 1.5), or 2.3 x `weight`.
    """
    if not jumps:
        return list(detections)
    frames = np.array([jump.frame for jump in jumps])
    times = timeline.times[frames]
    tiles = np.sqrt([np.maximum(jump.arrived, jump.left) for jump in jumps])
    shapes = normalize(tiles.reshape(len(jumps), -1)).reshape(tiles.shape)
    doubted = []
    for found in detections:
        context = timeline.times[[found.first, found.last]] + [-CONTEXT_SECONDS, CONTEXT_SECONDS]
        near = slice(*np.searchsorted(times, context))
        rows, columns = box_slices(found.box, shapes.shape[1:])
        inside = shapes[near, rows, columns]
        cosines = inside.sum(axis=(1, 2)) / math.sqrt(math.prod(inside.shape[1:]))
        is_before = frames[near] < found.first - OWN_FRAMES
        is_after = frames[near] > found.last + 1 + OWN_FRAMES
        others = np.count_nonzero((cosines > SAME_SHAPE) & (is_before | is_after))
        harmless = HARMLESS_LOCAL_JUMPS if found.is_local else HARMLESS_CUTS
        doubt = weight * max(0, math.log((1 + others) / (1 + harmless)))
        doubted.append(replace(found, evidence=found.evidence - doubt))
    return doubted


def doubt_unreturned(found: Detection, samples: Samples, miniatures: Pixels) -> Detection:
    """Doubt a step on the way from a frozen picture to another: an animation, a page that loads."""
    start, stop = np.searchsorted(samples.frames, [found.first, found.last + 1])
    earlier = np.arange(max(start - FROZEN_REACH, 2), start)
    motion = np.maximum(samples.motion[earlier - 2], samples.motion[earlier - 1])
    frozen = earlier[motion <= FROZEN_MOTION]  # for half a second, which few cartoons hold a frame
    if not len(frozen) or stop == len(samples):
        return found
    rows, columns = box_slices(found.box, miniatures.shape[1:])
    frames = [samples.frames[frozen[-1]], found.best, found.last + 1, samples.frames[stop]]
    before, *others = miniatures[frames].astype(np.float32)
    changes = np.abs(np.array(others) - before)
    during, *after = changes[:, rows, columns].mean(axis=(1, 2, 3))
    scene_change = 2 * np.median(changes[1]) if found.is_local else 0  # it moved on meanwhile
    unreturned = float(np.clip((min(after) - scene_change) / (during + 1) / UNRETURNED_SHARE, 0, 1))
    doubt = UNRETURNED_LOCAL_DOUBT if found.is_local else UNRETURNED_WHOLE_DOUBT
    return replace(found, evidence=found.evidence - doubt * unreturned**2)


def doubt_familiar(detections: Sequence[Detection], samples: Samples) -> list[Detection]:
    """Doubt what its box also shows at ordinary moments: a loop, a gesture, a change of light.

    Clear events are no ordinary moments, or a picture that is flashed twice would excuse itself.
    """
    clear = [found for found in detections if found.is_clear]
    ordinary = np.flatnonzero(~frames_in(clear, samples.frames[-1] + 1)[samples.frames])
    reach = CONTEXT_SECONDS * SAMPLES_PER_SECOND
    doubted = []
    for found in detections:
        start, stop = np.searchsorted(samples.frames, [found.first, found.last + 1])
        ends = np.searchsorted(ordinary, [start - reach, start - 1, stop + 1, stop + reach])
        others = np.append(ordinary[ends[0] : ends[1]], ordinary[ends[2] : ends[3]])
        doubt = 0.0
        if len(others) and not found.is_blank:
            least = box_difference(found.contrast, samples.maps(others), found.box).min()
            doubt = FAMILIAR_DOUBT * (1 - float(least)) ** 2
        doubted.append(replace(found, evidence=found.evidence - doubt))
    return doubted
