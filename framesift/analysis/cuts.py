"""Hard cuts, found between every two frames from the scan's miniatures."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..video import Indices, Pixels, Timeline, median_interval
from .likeness import Mask, colour_vectors
from .scan import Scan
from .thumbnails import Floats

FLICKER_LEVEL = 8  # a pixel whose usual change is this, of 255, counts half
FLICKER_STEPS = 200  # from which that is judged
CHUNK_FRAMES = 4096

CUT_LEVEL = 5  # the least mean change of a cut, of 255
CUT_RATIO = 2.5  # over the change around it
CONTEXT_SECONDS = 0.25
HELD_SECONDS = 1.5  # the longest that an animation or a slowed clip holds a frame
HELD_LEVEL = 0.5  # the change that compression alone makes
NEW_COLOURS = 0.12  # the cosine distance of two scenes' root histograms
BLACK_LEVEL = 16  # of bars
CHANGED_LEVEL = 10
WIDE_SHARE, NARROW_SHARE = 0.45, 0.1


class Miniatures:
    """Compares frames by their miniatures, with little weight on pixels that always flicker."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        flat = pixels.reshape(len(pixels), -1)
        some = np.arange(0, len(flat), len(flat) // FLICKER_STEPS + 1)
        usual = np.median(cv2.absdiff(flat[some], flat[np.maximum(some - 1, 0)]), axis=0)
        self._weights = (1 / (1 + (usual / FLICKER_LEVEL) ** 2)).astype(np.float32)
        self.change = np.zeros(len(flat), np.float32)  # the mean change into each frame
        for start in range(1, len(flat), CHUNK_FRAMES):
            chunk = flat[start - 1 : start + CHUNK_FRAMES]
            self.change[start : start + CHUNK_FRAMES] = self.mean(
                cv2.absdiff(chunk[1:], chunk[:-1])
            )

    def mean(self, values: NDArray[Any]) -> Floats:
        """Return the weighted mean of each of some arrays in the shape of a miniature."""
        flat = values.reshape(-1, len(self._weights))
        return np.asarray(np.einsum("tp,p->t", flat, self._weights / self._weights.sum()))

    def vectors(self, frames: Indices) -> Floats:
        """Return vectors whose distance is the root mean square difference of two frames."""
        flat = self.pixels[frames].reshape(-1, len(self._weights))
        return np.asarray(flat * self._weights / np.linalg.norm(self._weights))


class Cuts(NamedTuple):
    """The first frame after each sudden change that lasts."""

    wide: Indices  # most of the picture changed
    narrow: Indices  # only a part did: a jump cut, a slide, or a large inset


def find_cuts(scan: Scan, miniatures: Miniatures, timeline: Timeline, flashing: Mask) -> Cuts:
    """Find the changes that stand out from those around them. A flash may hide one, but is none."""
    rate = 1 / max(median_interval(timeline.times), 1e-3)
    frames = _sudden_frames(miniatures.change, max(2, round(CONTEXT_SECONDS * rate)))
    steady = np.flatnonzero(~flashing)
    frames = frames[~flashing[frames] & (np.searchsorted(steady, frames) > 0)]
    if not len(frames):
        return Cuts(frames, frames)
    earlier = steady[np.searchsorted(steady, frames) - 1]
    before = miniatures.pixels[earlier].astype(np.float32)
    after = miniatures.pixels[frames].astype(np.float32)

    is_lasting = miniatures.mean(np.abs(after - before)) > miniatures.change[frames] / 2
    is_motion = _is_animated(miniatures.change, frames, max(2, round(HELD_SECONDS * rate)))
    overlap = colour_vectors(scan.histograms[earlier]) * colour_vectors(scan.histograms[frames])
    is_motion &= 1 - overlap.sum(axis=1) < NEW_COLOURS
    share = _changed_share(before, after, miniatures) * (is_lasting & ~is_motion)
    is_wide = share > WIDE_SHARE
    return Cuts(frames[is_wide], frames[~is_wide & (share > NARROW_SHARE)])


def _sudden_frames(change: Floats, reach: int) -> Indices:
    large = np.flatnonzero(change > CUT_LEVEL)
    nearby = sliding_window_view(np.pad(change, reach, mode="reflect"), 2 * reach + 1)[large]
    # The third largest change nearby leaves out the cut itself, and one other close to it.
    return np.asarray(large[change[large] > CUT_RATIO * np.sort(nearby)[:, -3]])


def _is_animated(change: Floats, frames: Indices, reach: int) -> Mask:
    """Say which changes follow a held frame, with another as large shortly before and after."""
    nearby = sliding_window_view(np.pad(change, reach), 2 * reach + 1)[frames]
    others = np.minimum(nearby[:, :reach].max(axis=1), nearby[:, reach + 1 :].max(axis=1))
    is_held = nearby[:, reach - 1] < HELD_LEVEL
    return np.asarray(is_held & (change[frames] < CUT_RATIO * others))


def _changed_share(before: Floats, after: Floats, miniatures: Miniatures) -> Floats:
    """Return the share of the picture that changes, leaving out bars and any change of light."""
    is_lit = np.maximum(before, after).max(axis=3, keepdims=True) > BLACK_LEVEL
    middle = (before + after) / 2
    ratios = (after + 1) / (before + 1)
    gains = np.sqrt(np.median(ratios.mean(axis=3), axis=(1, 2))).clip(0.5, 2)[:, None, None, None]
    errors = np.minimum(np.abs(after / gains - before * gains), np.abs(after - before))
    is_changed = errors.max(axis=3, keepdims=True) > CHANGED_LEVEL + middle / 16
    lit = miniatures.mean(np.broadcast_to(is_lit, before.shape))
    return np.asarray(miniatures.mean(is_changed & is_lit) / (lit + 1e-6))
