"""Sift's first look, at every frame: where does the picture jump, and soon jump again?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...backbones import normalize
from ...video import Pixels
from ..thumbnails import Floats, halve, tall

TILE_PIXELS = 4
LONGEST_SECONDS = 1.0  # anything longer is found in the samples, after the scan
MOMENT_SECONDS = 1 / 8  # spans the repeated frames of a video whose rate was raised
USUAL_MOMENTS = 9
SUSPECTS_PER_SECOND = 1.5
NOISE = 1.0  # of 255
NEARBY_SHARE = 0.7  # how far a moving thing in the next tile explains a jump in this one
PEAKINESS = 4  # the power that lets a few sure tiles outweigh many doubtful ones
FAINTEST_SURPRISE = 0.5
STRIKING_SURPRISE, QUOTAS_OF_STRIKING = 3.0, 4  # so that decoys cannot crowd an insert out
KEPT_SURPRISE, KEPT_PER_SECOND = 3.0, 2  # the jumps that may begin or end something longer
FLICKER = 24.0  # a tile whose usual jump in colour is this counts half
CUT_RATIO, CUT_AREA = 3, 0.25

AROUND = np.ones((3, 3), np.uint8)
COLOUR_AND_DETAIL = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [0, 0, 0, 1]], np.float32)
DETAIL_WEIGHT = 2


@dataclass(frozen=True, eq=False)
class Suspect:
    """Frames that begin and end with a jump in the same place."""

    first: int
    last: int
    surprise: float
    tiles: Floats  # the surprise of each tile
    steadiness: Floats  # of each tile, from 0 where it always flickers to 1


@dataclass(frozen=True, eq=False)
class Jump:
    """A sudden change into `frame`, with each tile's surprise at what arrived and at what left."""

    frame: int
    arrived: Floats
    left: Floats


class Surprises(NamedTuple):
    """For each step between frames and each tile. Surprise is raised to the power PEAKINESS."""

    arrived: Floats
    left: Floats
    steadiness: Floats


def measure_jumps(thumbnails: Pixels) -> Floats:
    """Return, for each step between frames, what arrived in each tile and what left it.

    The shape is (steps, arrived or left, rows, columns, colour or detail). A pixel has arrived if
    it lies outside the range of those around it in the frame before, which forgives small motion.
    Where they ran from 90 to 120, a pixel of 200 has arrived by 80, and one of 115 not at all. What
    left is the same with the two frames swapped.
    """
    frames = tall(thumbnails)
    low = cv2.erode(frames, AROUND)
    high = cv2.dilate(frames, AROUND)

    def beyond(these: slice, those: slice) -> Floats:
        above = cv2.subtract(frames[these], high[those])  # OpenCV stops at 0
        below = cv2.subtract(low[those], frames[these])
        excess = cv2.add(above, below).reshape(-1, *thumbnails.shape[1:])
        tiles = halve(halve(excess).astype(np.float32))
        colour_and_detail = cast("Floats", cv2.transform(tall(tiles), COLOUR_AND_DETAIL))
        return colour_and_detail.reshape(*tiles.shape[:3], 2)

    height = thumbnails.shape[1]
    earlier = slice(-height)  # the rows of every frame but the last
    later = slice(height, None)
    return np.stack([beyond(later, earlier), beyond(earlier, later)], axis=1)


def measure_surprises(jumps: Floats, rate: float) -> Surprises:
    """Set each of `measure_jumps`'s jumps against the motion around it."""
    moment = max(1, round(rate * MOMENT_SECONDS))
    usual = _usual((jumps[:, 0] + jumps[:, 1]) / 2, moment)
    steadiness = 1 / (1 + (usual[..., 0] / FLICKER) ** 2)
    arrived = _surprise(jumps[:, 0], usual, steadiness, moment)
    # Leaving is arriving, backwards.
    left = _surprise(jumps[::-1, 1], usual[::-1], steadiness[::-1], moment)[::-1]
    return Surprises(arrived, left, steadiness)


def strongest_jumps(surprises: Surprises, steps: range, rate: float, offset: int) -> list[Jump]:
    """Return the few of these steps that surprise most, in order.

    Step 0 leaves frame `offset`. So with an offset of 202, step 15 is the jump into frame 218.
    """
    arrived = surprises.arrived[steps.start : steps.stop]
    left = surprises.left[steps.start : steps.stop]
    totals = np.maximum(np.einsum("tij->t", arrived), np.einsum("tij->t", left))
    quota = math.ceil(KEPT_PER_SECOND * len(steps) / rate)
    strongest = np.argsort(-totals, kind="stable")[:quota]
    return [
        Jump(offset + steps[place] + 1, arrived[place].copy(), left[place].copy())
        for place in np.sort(strongest)
        if totals[place] >= KEPT_SURPRISE**PEAKINESS
    ]


def find_suspects(surprises: Surprises, starts: range, rate: float) -> Iterator[Suspect]:
    """Yield the most surprising pairs of jumps whose first is among the steps `starts`.

    An insert in frames 11 to 13 arrives at step 10, from frame 10 to 11, and leaves at step 13. It
    is scored at [10, 3], by its step and length. Taking it rules out all else that starts at step
    10, which is that row, and all else that ends at step 13: [12, 1], [11, 2], [9, 4] and so on.
    """
    arrived, left, steadiness = surprises
    longest = max(2, round(rate * LONGEST_SECONDS))
    scores = _pair_scores(arrived, left, starts, longest)
    scores /= 1 + np.arange(longest + 1) / rate / 2  # of two pairings, the shorter is likelier

    quota = math.ceil(SUSPECTS_PER_SECOND * max(len(starts) / rate, 4))
    for number in range(QUOTAS_OF_STRIKING * quota):
        step, length = divmod(int(scores.argmax()), longest + 1)
        score = float(scores[step, length])
        least = FAINTEST_SURPRISE if number < quota else STRIKING_SURPRISE
        if score < least:
            return
        tiles = np.minimum(arrived[step], left[step + length]) ** (1 / PEAKINESS)
        yield Suspect(step + 1, step + length, score, tiles, steadiness[step])
        scores[step] = 0  # a jump begins one thing at most, and ends one
        lengths = np.arange(1, min(longest, step + length) + 1)
        scores[step + length - lengths, lengths] = 0


def _pair_scores(arrived: Floats, left: Floats, starts: range, longest: int) -> Floats:
    """Score each first step and length by the surprise that the two jumps share.

    A cut shares all of any jump, so the score is discounted unless the two have the same shape.
    `left[length:][steps]` is what left `length` steps after each of `steps`.
    """
    arrived_shapes = normalize(np.sqrt(arrived).reshape(len(arrived), -1))
    left_shapes = normalize(np.sqrt(left).reshape(len(left), -1))
    scores = np.zeros((len(arrived), longest + 1), np.float32)
    for length in range(1, min(longest + 1, len(arrived) - starts.start)):
        steps = slice(starts.start, min(starts.stop, len(arrived) - length))
        shared = np.einsum("tij->t", np.minimum(arrived[steps], left[length:][steps]))
        alike = np.einsum("ti,ti->t", arrived_shapes[steps], left_shapes[length:][steps])
        scores[steps, length] = shared * alike
    return cast("Floats", scores ** (1 / PEAKINESS))


def _surprise(jumps: Floats, usual: Floats, steadiness: Floats, moment: int) -> Floats:
    """Return how far each tile's jump exceeds both its usual one and those just before nearby.

    In a still tile only `NOISE` is expected, so a jump of 20 in colour is a surprise of ln 20 = 3.
    Where jumps of 19 are usual, and have just been seen, it is none.
    """
    is_cut = (jumps[..., 0] > CUT_RATIO * (usual[..., 0] + NOISE)).mean(axis=(1, 2)) > CUT_AREA
    motion = np.where(is_cut[:, None, None, None], usual, jumps)  # a cut explains nothing after it
    before = np.zeros_like(motion)
    for lag in range(1, moment + 1):
        np.maximum(before[lag:], motion[:-lag], out=before[lag:])
    nearby = cv2.dilate(tall(before), AROUND).reshape(before.shape)
    expected = (usual + NEARBY_SHARE * nearby + (1 - NEARBY_SHARE) * before) / 2 + NOISE
    excess = np.log(np.maximum(jumps / expected, 1))
    surprise = steadiness * (excess[..., 0] + DETAIL_WEIGHT * excess[..., 1])
    along_rows = cv2.filter2D(tall(surprise), -1, np.array([[1, 4, 1]], np.float32) / 6)
    return cast("Floats", cv2.pow(along_rows, PEAKINESS).reshape(surprise.shape))


def _usual(jumps: Floats, moment: int) -> Floats:
    """Return the running median of each moment's largest jump: flicker and steady motion.

    With moments of 2 steps, the jumps 0 5, 4 0, 0 90, 6 0, 0 5 have the largest 5, 4, 90, 6, 5.
    Their median is 5, so neither the repeated frames nor the flash counts as usual.
    """
    largest = jumps[::moment].copy()
    for offset in range(1, moment):
        others = jumps[offset::moment]
        np.maximum(largest[: len(others)], others, out=largest[: len(others)])
    half = USUAL_MOMENTS // 2
    padded = np.pad(largest, [(half, half), (0, 0), (0, 0), (0, 0)], mode="symmetric")
    median = np.sort(sliding_window_view(padded, USUAL_MOMENTS, axis=0))[..., half]
    return np.repeat(median, moment, axis=0)[: len(jumps)]
