"""Sift's second look, at a suspect or two a second: is it an insert, or only motion?"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ..video import Pixels
from .jumps import AROUND, MOMENT_SECONDS, NOISE, TILE_PIXELS, Floats, Suspect
from .thumbnails import are_blank

Box = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the picture

HALF_COLOUR_HALF_DETAIL = np.array([[1 / 6, 1 / 6, 1 / 6, 1 / 2]], np.float32)
MOST_SURPRISE = 8  # any cut in a still picture reaches this, so more says nothing
NEARLY_BEST = 0.97
BLANK_AREA = 0.3  # a smaller patch of one colour is a shape, not a blank frame


class Clues(NamedTuple):
    """What tells an insert from motion. All but the last are measured where the suspect is."""

    surprise: float  # of its two jumps
    undoing: float  # how exactly the second jump reverses the first, from 0 to 1
    no_return: float  # how far the picture after it differs from that before
    motion: float  # how much the picture moves anyway, which excuses that
    familiar: float  # how much more it resembles frames a little way off than those beside it
    share: float  # of the whole picture that changes and changes back


# Log-odds of an insert, as a logistic regression made by benchmarks/fit_sift.py.
WEIGHTS = Clues(surprise=4.4, undoing=3.7, no_return=-0.6, motion=1.2, familiar=-2.8, share=6.4)
BIAS = -11.2


@dataclass(frozen=True)
class Transient:
    """Something that came and went. `best` is the frame that shows it most fully."""

    first: int
    last: int
    best: int
    box: Box
    clues: Clues
    is_blank: bool

    @property
    def evidence(self) -> float:
        """The log-odds that it is an insert."""
        return BIAS + sum(weight * clue for weight, clue in zip(WEIGHTS, self.clues, strict=True))


class Examiner:
    """Weighs the suspects in a run of thumbnails, whose first is frame number `offset`."""

    def __init__(self, thumbnails: Pixels, offset: int, rate: float) -> None:
        self._frames, self._offset = thumbnails, offset
        self._moment = max(1, round(rate * MOMENT_SECONDS))
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        rows, columns = np.indices(thumbnails.shape[1:3], np.float32)
        self._grid = np.dstack([columns, rows])

    def examine(self, suspect: Suspect) -> Transient:
        first, last = suspect.first, suspect.last
        before, after = first - 1, last + 1
        tiles = (suspect.tiles / suspect.tiles.max()) ** 3
        where = _summing_to_one(_per_pixel(tiles))
        steady = _summing_to_one(_per_pixel(suspect.steadiness))

        near, far = (self._novelty(suspect, reach) for reach in (1, 1 + 2 * self._moment))
        blank = are_blank(self._frames[first:after])
        # Half the weight is on the whole frame: a wipe goes on after the suspect's tiles are full.
        fullness = (near + far) @ (where + steady).ravel() * np.where(blank, 0.01, 1)
        fullest = np.flatnonzero(fullness >= NEARLY_BEST * fullness.max())
        step = int(fullest[len(fullest) // 2])

        arrived, left = self._residual(first, before), self._residual(last, after)
        both = cv2.blur(np.minimum(_magnitude(arrived), _magnitude(left)), (3, 3))
        core = _summing_to_one(where * both)
        agreement = _correlation(arrived, left, where)
        clues = Clues(
            surprise=math.log(min(suspect.surprise, MOST_SURPRISE)),
            # A lone frame is in both residuals, which then half agree whatever it shows.
            undoing=max(0.0, agreement if first < last else 2 * agreement - 1),
            no_return=_level(self._distance(before, after), core),
            motion=min(
                _level(self._distance(before, before - self._moment), core),
                _level(self._distance(after, after + self._moment), core),
            ),
            familiar=max(0.0, _level(near[step], where) - _level(far[step], where)),
            share=float(np.vdot(self._comes_and_goes(suspect, first + step), steady)),
        )
        box = _bounding_box(both * _per_pixel(cv2.dilate(tiles, AROUND) > 0.05))
        is_blank = bool(blank[step]) and (box[2] - box[0]) * (box[3] - box[1]) > BLANK_AREA
        first, last = self._offset + first, self._offset + last
        return Transient(first, last, first + step, box, clues, is_blank)

    def _novelty(self, suspect: Suspect, reach: int) -> Floats:
        """Return, a row a frame, each pixel's distance from the nearer of two frames outside."""
        sides = suspect.first - reach, suspect.last + reach
        return np.array(
            [
                np.minimum(self._distance(index, sides[0]), self._distance(index, sides[1])).ravel()
                for index in range(suspect.first, suspect.last + 1)
            ]
        )

    def _comes_and_goes(self, suspect: Suspect, best: int) -> NDArray[np.bool_]:
        """Mark the pixels that differ from a moment before and after far more than those differ."""
        before, after = suspect.first - self._moment, suspect.last + self._moment
        novelty = np.minimum(self._distance(best, before), self._distance(best, after))
        return novelty > 1.5 * self._distance(before, after) + 4 * NOISE

    def _distance(self, index: int, other: int) -> Floats:
        index, other = (min(max(i, 0), len(self._frames) - 1) for i in (index, other))
        return _magnitude(cv2.absdiff(self._frames[index], self._frames[other]))

    def _residual(self, index: int, other: int) -> Floats:
        """Return what a frame shows that another does not, once their motion is undone."""
        frame, reference = self._frames[index], self._frames[other]
        grey, reference_grey = (cv2.cvtColor(p, cv2.COLOR_RGBA2GRAY) for p in (frame, reference))
        flow = self._flow.calc(grey, reference_grey, None)  # type: ignore[call-overload]
        moved = cv2.remap(  # type: ignore[call-overload]
            reference, self._grid + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return cast("Floats", cv2.subtract(frame, moved, dtype=cv2.CV_32F))


def _magnitude(difference: NDArray[Any]) -> Floats:
    sizes = np.abs(difference).astype(np.float32, copy=False)
    return cast("Floats", cv2.transform(sizes, HALF_COLOUR_HALF_DETAIL))


def _level(values: Floats, weights: Floats) -> float:
    """Return a weighted mean on a log scale, so that adding levels multiplies their effects."""
    return math.log1p(np.vdot(values, weights))


def _correlation(first: Floats, second: Floats, weights: Floats) -> float:
    root = np.sqrt(weights)[..., None]
    first, second = first * root, second * root
    return float(
        np.vdot(first, second) / math.sqrt(np.vdot(first, first) * np.vdot(second, second) + 1)
    )


def _summing_to_one(weights: Floats) -> Floats:
    return cast("Floats", weights / (weights.sum() + 1e-9))


def _per_pixel(tiles: NDArray[Any]) -> Floats:
    return tiles.astype(np.float32).repeat(TILE_PIXELS, axis=0).repeat(TILE_PIXELS, axis=1)


def _bounding_box(strength: Floats) -> Box:
    left, top, width, height = cv2.boundingRect((strength >= strength.max() / 4).astype(np.uint8))
    rows, columns = strength.shape
    return left / columns, top / rows, (left + width) / columns, (top + height) / rows
