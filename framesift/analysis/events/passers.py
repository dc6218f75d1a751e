"""Finding what passes through a still picture: it is there now, but not before and not after."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from ...video import Indices, Pixels
from ..boxes import box_slices, main_patch_box
from ..contrast import distances, widen
from ..likeness import NOISE_LEVEL
from ..samples import SAMPLES_PER_SECOND, Samples, chunks
from ..thumbnails import tall
from .detection import Detection

REACHES = [SAMPLES_PER_SECOND * seconds for seconds in (1, 2, 4, 8, 16)]  # to "before" and "after"
SEED_STEP = 2  # a visit is looked for at every second sample
MISMATCH_FACTOR = 2  # a passer must exceed the background's own change this many times
MARGIN_PIXELS = 2  # the background's change counts this far around
LEAST_MASS, AMPLE_MASS = 16, 60  # a passer's mass is its pixels' summed excess
NEARLY_AS_MUCH = 0.6
NEAR_SAMPLES, NEAR_FACTOR = 3, 1.5
LOST_SAMPLES = 4  # for this long it may pass behind something, or over its own colour
STILL_THERE = 0.1  # of the mass where it was first seen

# Log-odds of a passer, for the logarithm of each clue.
CONTRAST_WEIGHT = 2.2  # how far it stands out
RESTLESS_WEIGHT = -1.25  # how much its place moves in the seconds before and after
MISMATCH_WEIGHT = -1.6  # how far its place fails to return to what it was
BIAS = -2.2


class Visit(Detection):
    """A detection of something that moved through the picture, and did not jump into it."""


def find_passers(samples: Samples, cuts: Indices) -> Iterator[Detection]:
    """Yield a detection for each visit, the most massive first. None reaches across a cut."""
    shots = np.searchsorted(cuts, samples.frames, side="right")
    masses = _masses(samples, shots)
    greatest = masses.max(axis=0)
    is_claimed = np.zeros(len(samples), bool)
    for seed in np.argsort(-greatest, kind="stable")[: np.count_nonzero(greatest >= LEAST_MASS)]:
        if is_claimed[seed]:
            continue
        # The longest reach that works is the likeliest to lie clear of the whole visit.
        works = masses[:, seed] >= NEARLY_AS_MUCH * greatest[seed]
        before, after = map(int, _sides(shots, seed, REACHES[np.flatnonzero(works)[-1]]))
        sides = samples.maps([before]), samples.maps([after])
        excess = _excess(samples.maps(np.arange(before, after + 1)), *sides)
        steps = _run_around(excess.sum(axis=(1, 2)), seed - before)
        visit = slice(before + steps.start, before + steps.stop)
        if not is_claimed[visit].any():
            yield _examine(samples, visit, excess[steps], _mismatch(*sides)[0])
        is_claimed[visit] = True


def _sides(shots: Indices, places: Indices, reach: int) -> tuple[Indices, Indices]:
    """Return the samples `reach` before and after each, or the ends of its shot if nearer."""
    first = np.searchsorted(shots, shots[places])
    last = np.searchsorted(shots, shots[places], side="right") - 1
    return np.maximum(places - reach, first), np.minimum(places + reach, last)


def _masses(samples: Samples, shots: Indices) -> NDArray[np.int32]:
    """Return, for each reach and each seed, how much is there that is on neither side."""
    masses = np.zeros((len(REACHES), len(samples)), np.int32)
    for seeds in chunks(np.arange(0, len(samples), SEED_STEP)):
        maps = samples.maps(seeds)
        for number, reach in enumerate(REACHES):
            excess = _excess(maps, *map(samples.maps, _sides(shots, seeds, reach)))
            masses[number, seeds] = excess.sum(axis=(1, 2), dtype=np.int32)
    return masses


def _mismatch(before: Pixels, after: Pixels) -> Pixels:
    """Return how much the background has changed by itself, from one side to the other."""
    return widen(distances(before, after), MARGIN_PIXELS)


def _excess(maps: Pixels, before: Pixels, after: Pixels) -> Pixels:
    """Return how far each pixel differs from both sides, beyond what their mismatch explains.

    One that is 60 from before and 50 from after, which are 3 apart, has 50 - 2 x 3 - 5 = 39.
    """
    novelty = np.minimum(distances(maps, before), distances(maps, after))
    mismatch = _mismatch(before, after)
    explained = cv2.convertScaleAbs(tall(mismatch), alpha=MISMATCH_FACTOR, beta=NOISE_LEVEL)
    return novelty - np.minimum(novelty, explained.reshape(mismatch.shape))


def _run_around(masses: NDArray[np.integer], seed: int) -> slice:
    """Return the steps around a seed in which the passer is still there."""
    present = np.flatnonzero(masses > STILL_THERE * masses[seed])
    runs = np.split(present, np.flatnonzero(np.diff(present) > LOST_SAMPLES + 1) + 1)
    run = next(run for run in runs if seed <= run[-1])
    return slice(run[0], run[-1] + 1)


def _examine(samples: Samples, visit: slice, excess: Pixels, mismatch: Pixels) -> Detection:
    step = _fullest(excess)
    shown = excess[step]
    box = main_patch_box(shown)
    around = box_slices(box, samples.shape, MARGIN_PIXELS)
    restlessness = _restlessness(samples, visit)[around].mean()
    # Sides that are near escape a drift of the light, but may still hold a trace of the passer.
    near_sides = samples.maps([visit.start - NEAR_SAMPLES, visit.stop - 1 + NEAR_SAMPLES])
    near = _mismatch(near_sides[:1], near_sides[1:])[0]
    least_mismatch = min(mismatch[around].mean(), NEAR_FACTOR * near[around].mean())
    evidence = (
        BIAS
        + CONTRAST_WEIGHT * math.log1p(shown[shown > shown.max() // 4].mean())
        + RESTLESS_WEIGHT * math.log1p(restlessness)
        # A restless place returns to what it was only by chance, or where a clip plays backwards.
        + MISMATCH_WEIGHT * math.log1p(max(least_mismatch, restlessness / 2))
        + min(0, math.log(shown.sum() / AMPLE_MASS))
    )
    return Visit(
        first=int(samples.frames[visit.start]),
        last=int(samples.frames[visit.stop - 1]),
        best=int(samples.frames[visit.start + step]),
        box=box,
        evidence=evidence,
        contrast=samples.maps([visit.start + step])[0],
    )


def _fullest(excess: Pixels) -> int:
    """Return the middle one of the steps that show most, and least of it at the picture's edge."""
    whole = excess.sum(axis=(1, 2), dtype=float)
    at_edge = whole - excess[:, 1:-1, 1:-1].sum(axis=(1, 2))
    fullness = whole / (1 + 16 * at_edge / (whole + 1))
    fullest = np.flatnonzero(fullness >= 0.9 * fullness.max())
    return int(fullest[len(fullest) // 2])


def _restlessness(samples: Samples, visit: slice) -> Pixels:
    """Return each pixel's median change in the four seconds before a visit and the four after."""
    second = SAMPLES_PER_SECOND
    offsets = second * np.arange(1, 5)
    starts = np.concatenate([visit.start - offsets - second, visit.stop + offsets - 1])
    changes = distances(samples.maps(starts), samples.maps(starts + second))
    median = np.sort(changes.astype(np.int32), axis=0)[len(changes) // 2]
    return widen(median[None].astype(np.uint8), 1).reshape(median.shape)
