"""Which of a row's frames are the same picture again. It looks at pixels, and at no sampler.

The measure is strict, so that a frame is seldom called a repeat wrongly: the same scene after a
move of the camera or of a person counts as a different picture.
"""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from ..video import Pixels

SIDE = 64  # pictures are compared as this many cells each way, which averages out their noise
CHANGED_LEVEL = 20  # of 255, in any colour
# Below this share of changed cells, a picture is a repeat. It lies between a lecturer who moves in
# a corner of the same slide, and a pig that crosses a yard.
REPEAT_SHARE = 0.02
MOST_GAIN = 1.4  # a picture that is up to this much lighter or darker may still be a repeat
BLACK_LEVEL = 8  # added to every colour, so that the ratio of two blacks is 1
NEAREST = 8  # of the earlier pictures, only so many are compared cell by cell


def find_repeats(images: Iterable[Image.Image]) -> list[bool]:
    """Say for each picture whether it repeats an earlier one that was itself no repeat."""
    cells = np.array([image.resize((SIDE, SIDE), Image.Resampling.BOX) for image in images])
    layouts = _layouts(cells)
    is_new = np.zeros(len(cells), bool)
    for number, picture in enumerate(cells):
        earlier = np.flatnonzero(is_new)
        likeness = (layouts[:number] @ layouts[number])[earlier]
        # The latest too, because a plain picture has no layout to go by.
        candidates = np.union1d(earlier[np.argsort(-likeness)[:NEAREST]], earlier[-1:])
        is_new[number] = all(_changed_share(picture, cells[c]) >= REPEAT_SHARE for c in candidates)
    return [not each for each in is_new]


def _layouts(cells: Pixels) -> np.ndarray:
    """Return small vectors whose dot product is the correlation of two pictures."""
    vectors = cells[:, ::2, ::2].mean(axis=3, dtype=np.float32).reshape(len(cells), -1)
    vectors -= vectors.mean(axis=1, keepdims=True)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1))


def _changed_share(picture: Pixels, other: Pixels) -> float:
    """Return the share of cells that differ, once the other is lit as most of the picture is."""
    first = picture + np.float32(BLACK_LEVEL)
    second = other + np.float32(BLACK_LEVEL)
    gain = np.median(first[::4, ::4] / second[::4, ::4], axis=(0, 1)).clip(1 / MOST_GAIN, MOST_GAIN)
    return float((np.abs(first - gain * second) > CHANGED_LEVEL).any(axis=2).mean())
