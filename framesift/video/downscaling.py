"""Scaling a frame down quickly: its brightness, and its colours at a quarter of that size."""

from typing import Any, NamedTuple

import cv2

from .pixels import Pixels, Size, size_of

COLOUR_STEP = 4


class Downscaled(NamedTuple):
    """`grey` is (height, width). `rgb` has sides that are `COLOUR_STEP` times shorter."""

    grey: Pixels
    rgb: Pixels

    @classmethod
    def of(cls, picture: Pixels) -> "Downscaled":
        """Take an RGB picture that has been scaled down already."""
        grey: Any = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        return cls(grey, shrink(picture, colour_size(size_of(picture))))


def colour_size(size: Size) -> Size:
    """Return the size of the colours that go with a brightness of this size."""
    return size[0] // COLOUR_STEP, size[1] // COLOUR_STEP


def shrink(picture: Any, size: Size) -> Pixels:
    """Resize by halves, which OpenCV averages very quickly, then blend what is left.

    A width of 1,920 reaches 256 by way of 960 and 480.
    """
    while size_of(picture) != size:
        width = _next_side(picture.shape[1], size[0])
        height = _next_side(picture.shape[0], size[1])
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)
    shrunk: Pixels = picture
    return shrunk


def _next_side(side: int, wanted: int) -> int:
    return max(side // 2, wanted)
