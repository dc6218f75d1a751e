"""How much one frame shows that another does not, from 0 to 1.

Two measures are needed. Scenes differ *as wholes*, in their colours and their layout. Slides and
visitors differ *locally*, in a few pixels that otherwise keep still.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backbones import normalize
from ..video import Indices, Pixels
from .boxes import Box, box_slices, is_local
from .contrast import content, distances, unit_vectors
from .thumbnails import Floats

Mask = NDArray[np.bool_]

NOISE_LEVEL = 4  # of a contrast map; compression stays below it
USUAL_FACTOR = 4  # a pixel has changed once it exceeds its usual change this many times
BLUR_SHARE = 0.08  # of a pixel's content, which compression or focus may add or take
MOST_LIGHT_SHARE = 0.35  # and with a change of light
NOTICED_PIXELS = 8  # about a short title; this many make a local difference of 1/2
OTHER_SCENE = 0.6  # the difference as wholes that unrelated scenes reach
LOCAL_WEIGHT = 0.7  # so that a new scene outranks a new slide
OTHER_LAYOUT, OTHER_PIXELS = 0.2, 0.3  # from which a box holds another picture


@dataclass(frozen=True, eq=False)
class Looks:
    """Some frames, described so that they can be compared. Every array has a row for each."""

    maps: Pixels
    content: Pixels
    usual_change: Pixels
    light: Floats  # the logarithm of the mean brightness
    layouts: Floats
    colours: Floats

    def __getitem__(self, rows: Indices | list[int]) -> "Looks":
        return Looks(*(array[rows] for array in vars(self).values()))


def tolerance(shown: Pixels, usual_change: Pixels, light_change: Floats) -> Floats:
    """Return how far pixels may change through noise, their usual motion, and the light.

    A letter with a content of 50 on a still slide may change by 4 + 0.08 x 50 = 8. If the light
    has also fallen by a fifth, it may change by 4 + (0.08 + 0.22) x 50 = 19.
    """
    share = np.minimum(BLUR_SHARE + np.abs(light_change), MOST_LIGHT_SHARE)[:, None, None]
    return np.asarray(share * shown + np.float32(USUAL_FACTOR) * usual_change + NOISE_LEVEL)


def colour_vectors(histograms: NDArray[Any]) -> Floats:
    """Return unit vectors whose dot product is the overlap of two colour histograms."""
    return normalize(np.sqrt(histograms, dtype=np.float32))


# Each of these compares `these` with `those` row by row. Either may be one frame for all the rows.


def difference(these: Looks, those: Looks) -> Floats:
    """Return how much `these` show that `those` do not. Either measure alone can make it large."""
    whole = whole_difference(these, those)
    local = local_difference(new_pixels(these, those))
    return 1 - (1 - whole) * (1 - np.float32(LOCAL_WEIGHT) * local)


def whole_difference(these: Looks, those: Looks) -> Floats:
    """It takes new colours and a new layout: a lamp changes only the first, a pan the second."""
    colour = 1 - np.einsum("...i,...i", these.colours, those.colours)
    layout = 1 - np.einsum("...i,...i", these.layouts, those.layouts)
    both = np.sqrt(colour.clip(0, 1)) * layout.clip(0, 1)
    return np.asarray(np.minimum(both / OTHER_SCENE, 1), np.float32)


def changed_pixels(these: Looks, those: Looks) -> Mask:
    """Say where frames differ by more than motion, noise or light explains."""
    shown = np.maximum(these.content, those.content)
    usual_change = np.maximum(these.usual_change, those.usual_change)
    allowed = tolerance(shown, usual_change, these.light - those.light)
    return np.asarray(distances(these.maps, those.maps) > allowed)


def new_pixels(these: Looks, those: Looks) -> Mask:
    """Say where `these` show something new. A slide shows nothing that its next step lacks."""
    return np.asarray(changed_pixels(these, those) & (these.content > those.content // 2))


def local_difference(pixels: Mask) -> Floats:
    """Turn masks into differences: 4 pixels give 0.2, 8 give 0.5 and 24 give 0.9."""
    squares = pixels.sum(axis=(1, 2), dtype=np.uint16).astype(np.float32) ** 2
    return np.asarray(squares / (squares + NOTICED_PIXELS**2))


def box_difference(contrast: Pixels, others: Pixels, box: Box) -> Floats:
    """Return how far a box of one contrast map differs from the same box of each of some others."""
    rows, columns = box_slices(box, contrast.shape)
    own = contrast[None, rows, columns]
    crops = others[:, rows, columns]
    apart = 1 - unit_vectors(crops) @ unit_vectors(own)[0]
    apart /= OTHER_LAYOUT if is_local(box) else OTHER_LAYOUT / 2  # which a see-through one reaches
    if is_local(box):  # thin text hardly changes the correlation of what lies under it
        changed = distances(own, crops) > NOISE_LEVEL + content(own) // 5
        apart = np.maximum(apart, changed.mean(axis=(1, 2)) / OTHER_PIXELS)
    return np.asarray(apart.clip(0, 1), np.float32)
