"""Contrast maps: small pictures that stay the same when the light changes.

A contrast map is 32x24 with a thumbnail's four channels. Each colour is set against the mean
around it, so a lamp, a cloud or the camera's exposure cancels out, while a visitor does not.
"""

from functools import cache
from typing import cast

import cv2
import numpy as np

from ..video import Pixels
from .thumbnails import Floats, halve, tall

SURROUND_PIXELS = 4.0  # the standard deviation of the mean around a pixel
# A thing changes the surround of the pixels near it, and so their contrast, by about this much.
HALO_PIXELS, HALO_SHARE = 5, 0.15
DARK_LEVEL = 64  # of 255; keeps the noise of dark places from being magnified
FLAT = (128, 128, 128, 0)  # the contrast of a plain surface
CHANNEL_WEIGHTS = np.array([[1 / 3, 1 / 3, 1 / 3, 1 / 2]], np.float32)


def contrast_maps(thumbnails: Pixels) -> Pixels:
    """Return the contrast map of each thumbnail.

    A pixel of 200 among 100s gives 128 + 256 * 100 / 364 = 198. In a fifth less light it is 160
    among 80s, which gives 195.
    """
    pixels = halve(thumbnails).astype(np.float32).transpose(0, 3, 1, 2)
    colour = np.ascontiguousarray(pixels[:, :3])
    rows, columns = colour.shape[2:]
    surround = _blur_matrix(rows) @ colour @ _blur_matrix(columns).T
    contrast = np.empty_like(pixels)
    contrast[:, :3] = 128 + 256 * (colour - surround) / (colour + surround + DARK_LEVEL)
    contrast[:, 3] = 256 * pixels[:, 3] / (colour[:, 1] + surround[:, 1] + DARK_LEVEL)
    return cast("Pixels", contrast.transpose(0, 2, 3, 1).round().clip(0, 255).astype(np.uint8))


def distances(first: Pixels, second: Pixels) -> Pixels:
    """Return how far two stacks of contrast maps are apart, pixel by pixel. One may be single."""
    if len(first) != len(second):
        first, second = np.broadcast_arrays(first, second)
    return _magnitudes(cv2.absdiff(tall(first), tall(second))).reshape(first.shape[:3])


def content(maps: Pixels) -> Pixels:
    """Return how much there is to see at each pixel: its distance from a plain surface."""
    return _magnitudes(cv2.absdiff(tall(maps), np.array(FLAT, float))).reshape(maps.shape[:3])


def unit_vectors(maps: Pixels) -> Floats:
    """Return vectors whose dot product is the correlation of two maps, or of two crops of them."""
    vectors = (maps - np.array(FLAT, np.float32)).reshape(len(maps), -1)
    squares = np.einsum("ti,ti->t", vectors, vectors)
    return np.asarray(vectors / np.sqrt(squares + vectors.shape[1])[:, None])  # plain is like none


def widen(stack: Pixels, pixels: int) -> Pixels:
    """Give each pixel the largest value within `pixels` of it, in its own picture."""
    padded = np.pad(stack, [(0, 0), (0, pixels), (0, 0)])
    kernel = np.ones((2 * pixels + 1, 2 * pixels + 1), np.uint8)
    return cast("Pixels", cv2.dilate(tall(padded), kernel).reshape(padded.shape)[:, :-pixels])


def _magnitudes(differences: cv2.typing.MatLike) -> Pixels:
    return cast("Pixels", cv2.transform(differences, CHANNEL_WEIGHTS))


@cache
def _blur_matrix(size: int) -> Floats:
    places = np.arange(size, dtype=np.float32)
    weights = np.exp(-(((places[:, None] - places) / SURROUND_PIXELS) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
