"""Pictures and their sizes."""

import math

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # RGB, as (..., height, width, 3)
Size = tuple[int, int]  # width, height


def size_of(picture: Pixels) -> Size:
    """Return one picture's width and height."""
    return picture.shape[1], picture.shape[0]


def fit_area(size: Size, max_pixels: int | None) -> Size:
    """Shrink a size to an area of at most `max_pixels`, keeping its shape. None is no limit."""
    width, height = size
    if max_pixels is None or width * height <= max_pixels:
        return size
    scale = math.sqrt(max_pixels / (width * height))
    # A sliver's short side stays at 1, so its long side needs a cap: 1000x1 in 10 pixels is 10x1.
    width, height = (min(max(int(side * scale), 1), max_pixels) for side in size)
    return width, height
