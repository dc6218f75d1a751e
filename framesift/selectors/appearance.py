"""What a scan's miniatures say of a video's shots, and of how alike its frames are."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..analysis import Scan
from ..backbones import Features
from ..video import Indices, Timeline, usual_interval

FLICKER_LEVEL = 8  # a pixel whose usual change is this, of 255, counts half
FLICKER_SAMPLES = 200
CUT_LEVEL = 10  # the least mean change of a cut, of 255
CUT_RATIO = 2.5  # over the change around it
CUT_CONTEXT_SECONDS = 0.25


class Appearance:
    """Compares frames by their miniatures, with little weight on pixels that always flicker."""

    def __init__(self, scan: Scan, timeline: Timeline) -> None:
        self._timeline = timeline
        self._pixels = scan.miniatures.reshape(len(timeline), -1)
        steps = np.zeros_like(self._pixels)
        if len(steps) > 1:
            cv2.absdiff(self._pixels[1:], self._pixels[:-1], steps[1:])
        usual = np.median(steps[:: len(steps) // FLICKER_SAMPLES + 1], axis=0)
        self._weights = (1 / (1 + (usual / FLICKER_LEVEL) ** 2)).astype(np.float32)
        self.change = np.einsum("tp,p->t", steps, self._weights / self._weights.sum())

    def vectors(self, frames: Indices) -> Features:
        """Return vectors whose distance is the root mean square difference of two frames."""
        return np.asarray(self._pixels[frames] * self._weights / np.linalg.norm(self._weights))

    def candidates(self, count: int) -> Indices:
        """Return `count` frames even in time, and half as many again where the picture changes."""
        unusual = np.maximum(self.change - 2 * np.median(self.change), 0).cumsum(dtype=np.float64)
        marks = (np.arange(count // 2) + 0.5) / max(count // 2, 1) * unusual[-1]
        return np.union1d(self._timeline.evenly(count), np.searchsorted(unusual, marks))

    def cuts(self, flashing: NDArray[np.bool_]) -> list[int]:
        """Return where each new shot starts. A flash counts only if it hides a cut."""
        reach = max(2, round(CUT_CONTEXT_SECONDS / max(usual_interval(self._timeline.times), 1e-2)))
        large = np.flatnonzero(self.change > CUT_LEVEL)
        padded = np.pad(self.change, reach, mode="reflect")
        # The third largest change nearby leaves out the cut itself, and one other close to it.
        usual = np.sort(sliding_window_view(padded, 2 * reach + 1)[large])[:, -3]
        steady = np.flatnonzero(~flashing)
        cuts = []
        for t in large[(self.change[large] > CUT_RATIO * usual) & ~flashing[large]]:
            if place := np.searchsorted(steady, t):
                before, after = self._pixels[[steady[place - 1], t]]
                across = cv2.absdiff(before, after).ravel() @ self._weights / self._weights.sum()
                if across > self.change[t] / 2:
                    cuts.append(int(t))
        return cuts
