"""Sift's second look, at a suspect or two a second: is it an insert, or only motion?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ...video import Pixels
from ..boxes import area, bounding_box
from ..contrast import contrast_maps
from ..thumbnails import Floats, are_blank
from .detection import Detection
from .jumps import AROUND, MOMENT_SECONDS, NOISE, TILE_PIXELS, Suspect

HALF_COLOUR_HALF_DETAIL = np.array([[1 / 6, 1 / 6, 1 / 6, 1 / 2]], np.float32)
MOST_SURPRISE = 14  # any cut in a still picture reaches this, so more says nothing
NEARLY_BEST, PARTLY_SHOWN = 0.97, 0.3  # of the fullest frame
LARGE_SHARE = 0.15
BLANK_AREA = 0.3  # a smaller patch of one colour is a shape, not a blank frame


class Clues(NamedTuple):
    """What tells an insert from motion."""

    surprise: float  # of its two jumps
    undoing: float  # how exactly the second jump reverses the first, from 0 to 1
    lone: float  # 1 for a single frame, whose two jumps half agree whatever it shows
    motion: float  # how much the picture moves anyway, which hides part of any jump
    familiar: float  # how much more it resembles frames a little way off than those beside it
    share: float  # of the whole picture that changes and changes back


# Log-odds of an insert, as a logistic regression made by tools/fit_sift.py.
WEIGHTS = Clues(surprise=3.2, undoing=3.7, lone=-1.6, motion=0.9, familiar=-3.3, share=10.3)
BIAS = -10.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Transient(Detection):
    """A detection of up to a second, with the clues that its evidence came from."""

    clues: Clues


class EvidenceWeigher:
    """Weighs the suspects in a run of thumbnails, whose first is frame number `offset`."""

    def __init__(self, thumbnails: Pixels, offset: int, rate: float) -> None:
        self._frames = thumbnails
        self._offset = offset
        self._moment = max(1, round(rate * MOMENT_SECONDS))
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        rows, columns = np.indices(thumbnails.shape[1:3], np.float32)
        self._grid = np.dstack([columns, rows])

    def weigh(self, suspect: Suspect) -> Transient:
        """Return a suspect as a transient, with its clues and the evidence that they add up to."""
        first = suspect.first
        last = suspect.last
        before = first - 1
        after = last + 1
        tiles = (suspect.tiles / suspect.tiles.max()) ** 3
        where = _summing_to_one(_per_pixel(tiles))
        steady = _summing_to_one(_per_pixel(suspect.steadiness))

        outside = before - 2 * self._moment, after + 2 * self._moment
        drift = self._distance(*outside)
        near = self._novelty(range(first, after), (before, after))
        far = self._novelty(range(first, after), outside)
        blank = are_blank(self._frames[first:after])
        step = _fullest(np.einsum("tij,ij->t", near + far, where), blank)
        comes_and_goes = far[step] > 1.5 * drift + 4 * NOISE

        arrived = self._residual(first, before)
        left = self._residual(last, after)
        both = cv2.blur(np.minimum(_magnitude(arrived), _magnitude(left)), (3, 3))
        core = _summing_to_one(where * both)
        agreement = _correlation(arrived, left, where)
        clues = Clues(
            surprise=math.log(min(suspect.surprise, MOST_SURPRISE)),
            undoing=max(0.0, agreement) ** 4,  # only near-perfect agreement is rare in motion
            lone=float(first == last),
            motion=min(
                _level(self._distance(before, before - self._moment), core),
                _level(self._distance(after, after + self._moment), core),
            ),
            familiar=max(0.0, _level(near[step], where) - _level(far[step], where)),
            share=float(np.vdot(comes_and_goes, steady)),
        )
        region = both * _per_pixel(cv2.dilate(tiles, AROUND) > 0.05)
        best = first + step
        is_blank = bool(blank[step])
        if clues.share > LARGE_SHARE and not is_blank:
            first, last, best, is_blank = self._follow(first, last, outside, drift, steady + where)
            region = np.maximum(self._novelty([best], outside)[0] - drift / 2, 0) * steady**2
        box = bounding_box(region >= region.max() / 4)
        is_blank &= area(box) > BLANK_AREA
        return Transient(
            first=self._offset + first,
            last=self._offset + last,
            best=self._offset + best,
            box=box,
            evidence=BIAS + float(np.dot(WEIGHTS, clues)),
            contrast=contrast_maps(self._frames[best : best + 1])[0],
            is_blank=is_blank,
            clues=clues,
        )

    def _follow(
        self, first: int, last: int, outside: tuple[int, int], drift: Floats, weights: Floats
    ) -> tuple[int, int, int, bool]:
        """Follow a large insert past its two jumps, which may be steps of a wipe or a fade."""
        frames = range(
            max(first - self._moment, 1), min(last + self._moment + 1, len(self._frames) - 1)
        )
        excess = np.maximum(self._novelty(frames, outside) - drift / 2, 0)
        fullness = np.einsum("tij,ij->t", excess, weights)
        blank = are_blank(self._frames[frames.start : frames.stop])
        step = _fullest(fullness, blank)
        shown = fullness >= PARTLY_SHOWN * fullness[step]
        best = frames[step]
        first = min(first, best)
        last = max(last, best)
        while first - 1 in frames and shown[first - 1 - frames.start]:
            first -= 1
        while last + 1 in frames and shown[last + 1 - frames.start]:
            last += 1
        return first, last, best, bool(blank[step])

    def _novelty(self, frames: Iterable[int], sides: tuple[int, int]) -> Floats:
        """Return each frame's distance, pixel by pixel, from the nearer of two others."""
        return np.array(
            [np.minimum(self._distance(i, sides[0]), self._distance(i, sides[1])) for i in frames]
        )

    def _distance(self, index: int, other: int) -> Floats:
        index, other = (min(max(i, 0), len(self._frames) - 1) for i in (index, other))
        return _magnitude(cv2.absdiff(self._frames[index], self._frames[other]))

    def _residual(self, index: int, other: int) -> Floats:
        """Return what a frame shows that another does not, once their motion is undone."""
        frame = self._frames[index]
        reference = self._frames[other]
        grey, reference_grey = (cv2.cvtColor(p, cv2.COLOR_RGBA2GRAY) for p in (frame, reference))
        flow = self._flow.calc(grey, reference_grey, None)  # type: ignore[call-overload]
        moved = cv2.remap(
            reference, self._grid + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return cast("Floats", cv2.subtract(frame, moved, dtype=cv2.CV_32F))


def _fullest(fullness: Floats, blank: NDArray[np.bool_]) -> int:
    """Return the middle one of the fullest frames, preferring any that shows something."""
    fullness = np.where(blank, fullness / 100, fullness)
    fullest = np.flatnonzero(fullness >= NEARLY_BEST * fullness.max())
    return int(fullest[len(fullest) // 2])


def _magnitude(difference: NDArray[Any]) -> Floats:
    sizes = np.abs(difference).astype(np.float32, copy=False)
    return cast("Floats", cv2.transform(sizes, HALF_COLOUR_HALF_DETAIL))


def _level(values: Floats, weights: Floats) -> float:
    """Return a weighted mean on a log scale, so that adding levels multiplies their effects."""
    return math.log1p(np.vdot(values, weights))


def _correlation(first: Floats, second: Floats, weights: Floats) -> float:
    root = np.sqrt(weights)[..., None]
    first = first * root
    second = second * root
    return float(
        np.vdot(first, second) / math.sqrt(np.vdot(first, first) * np.vdot(second, second) + 1)
    )


def _summing_to_one(weights: Floats) -> Floats:
    return cast("Floats", weights / (weights.sum() + 1e-9))


def _per_pixel(tiles: NDArray[Any]) -> Floats:
    return tiles.astype(np.float32).repeat(TILE_PIXELS, axis=0).repeat(TILE_PIXELS, axis=1)
