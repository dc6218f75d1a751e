"""Pictures and their sizes."""

import math

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # RGB, as (..., height, width, 3)
Size = tuple[int, int]  # width, height


def fit_area(size: Size, max_pixels: int | None) -> Size:
    """Shrink a size to an area of at most `max_pixels`, keeping its shape."""
    width, height = size
    if max_pixels is None or width * height <= max_pixels:
        return size
    scale = math.sqrt(max_pixels / (width * height))
    width, height = (min(max(int(side * scale), 1), max_pixels) for side in size)
    return width, height
