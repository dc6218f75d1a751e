"""Reading back the test videos in media/awkward, whose frames each show their own number."""

import json

import numpy as np

from tests.support.paths import MEDIA

AWKWARD = MEDIA / "awkward"
FAULTS = AWKWARD.parent / "faults"  # each stands for a kind of file that is easily misread
EXPECTED = json.loads((AWKWARD / "expected.json").read_text(encoding="utf-8"))
PLAYABLE = [name for name, entry in EXPECTED.items() if "error" not in entry]
BAD = [name for name, entry in EXPECTED.items() if "error" in entry]

# Boxes are (left, top, right, bottom), from 0 to 1. No turn or mirror image keeps the marker.
MARKER_WHITE = [(0, 0, 0.1, 0.13), (0.1, 0, 0.2, 0.13)]
MARKER_BLACK = [(0, 0.13, 0.1, 0.27), (0.9, 0, 1, 0.13), (0, 0.87, 0.1, 1), (0.9, 0.87, 1, 1)]
MIN_CONTRAST = 80


def _mean(pixels, box):
    """Average the middle of a box, away from its blurred edges."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = box
    x, y = int((3 * left + right) / 4 * width), int((3 * top + bottom) / 4 * height)
    across, down = int((right - left) / 2 * width), int((bottom - top) / 2 * height)
    return pixels[y : y + max(1, down), x : x + max(1, across)].mean(axis=(0, 1))


def read_number(image):
    grey = np.asarray(image.convert("L"))
    white = min(_mean(grey, box) for box in MARKER_WHITE)
    assert white - max(_mean(grey, box) for box in MARKER_BLACK) >= MIN_CONTRAST, "not upright"
    number = 0
    for left in np.arange(0.1, 0.85, 0.1):
        upper, lower = (_mean(grey, (left, top, left + 0.1, top + 0.2)) for top in (0.4, 0.6))
        assert abs(upper - lower) >= MIN_CONTRAST, "the barcode is unreadable"
        number = 2 * number + int(upper > lower)
    return number


def read_patch(image):
    return _mean(np.asarray(image), (0.5, 0, 0.8, 0.2))
