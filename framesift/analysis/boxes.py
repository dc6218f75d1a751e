"""Boxes, which say where in a picture something is."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..video import Pixels
from .contrast import widen

Box = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the picture

LOCAL_AREA = 0.5


def area(box: Box) -> float:
    left, top, right, bottom = box
    return (right - left) * (bottom - top)


def is_local(box: Box) -> bool:
    """Say whether the scene still shows around a box."""
    return area(box) <= LOCAL_AREA


def overlap(box: Box, other: Box) -> float:
    """Return the share of the smaller box that lies in the larger."""
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return max(width, 0) * max(height, 0) / min(area(box), area(other))


def union(box: Box, other: Box) -> Box:
    left, top = map(min, box[:2], other[:2])
    right, bottom = map(max, box[2:], other[2:])
    return left, top, right, bottom


def bounding_box(mask: NDArray[np.bool_]) -> Box:
    """Return the smallest box around a mask that is not empty."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    rows, columns = mask.shape
    return left / columns, top / rows, (left + width) / columns, (top + height) / rows


def main_patch_box(strength: Pixels) -> Box:
    """Return the box of the heaviest patch of strong pixels. A far speck does not stretch it."""
    is_strong = strength > strength.max() // 4
    _, patches = cv2.connectedComponents(widen(is_strong[None].astype(np.uint8), 1)[0])
    heaviest = np.bincount(patches[is_strong], strength[is_strong]).argmax()
    return bounding_box(is_strong & (patches == heaviest))


def box_slices(box: Box, shape: tuple[int, ...], margin: int = 0) -> tuple[slice, slice]:
    """Return the rows and columns that a box touches in a picture, and `margin` more around.

    In 32 columns, a box from 0.25 to 0.3 lies from 8 to 9.6, so it touches columns 8 and 9.
    """

    def touched(start: float, stop: float, size: int) -> slice:
        first = math.floor(start * size + 1e-6) - margin
        return slice(max(first, 0), math.ceil(stop * size - 1e-6) + margin)

    left, top, right, bottom = box
    return touched(top, bottom, shape[0]), touched(left, right, shape[1])
