"""A quick, rough look at a frame: its brightness, and its colours at a quarter of that size."""

from typing import Any, NamedTuple

import cv2

from .pixels import Pixels, Size

COLOUR_STEP = 4


class Sketch(NamedTuple):
    grey: Pixels
    rgb: Pixels

    @classmethod
    def of(cls, picture: Pixels) -> "Sketch":
        """Sketch an RGB picture at its own size."""
        grey: Any = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        return cls(grey, shrink(picture, colour_size((picture.shape[1], picture.shape[0]))))


def colour_size(size: Size) -> Size:
    return size[0] // COLOUR_STEP, size[1] // COLOUR_STEP


def shrink(picture: Any, size: Size) -> Pixels:
    """Resize by halves, which OpenCV averages very quickly, then blend what is left."""
    while (current := (picture.shape[1], picture.shape[0])) != size:
        width, height = (
            side // 2 if side >= 2 * wanted else wanted
            for side, wanted in zip(current, size, strict=True)
        )
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)
    shrunk: Pixels = picture
    return shrunk
