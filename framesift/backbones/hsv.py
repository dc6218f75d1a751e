"""Colour histograms, the backbone that needs no network."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..video import Pixels

BINS = [16, 4, 4]  # hue, saturation, value


def hsv_histograms(thumbnails: Pixels) -> NDArray[np.uint16]:
    """Count each thumbnail's pixels by colour. Counts take half the memory of unit vectors."""
    count, _, width, _ = thumbnails.shape
    # Stacked into one tall picture, they take one call to convert.
    hsv = cv2.cvtColor(thumbnails.reshape(-1, width, 3), cv2.COLOR_RGB2HSV_FULL)
    histograms = [
        cv2.calcHist([picture], [0, 1, 2], None, BINS, [0, 256] * 3)
        for picture in hsv.reshape(thumbnails.shape)
    ]
    return np.array(histograms, np.uint16).reshape(count, -1)
