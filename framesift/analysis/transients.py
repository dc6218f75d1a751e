"""Brief things that come and go. (First version: whole-tile jumps.)"""

from dataclasses import dataclass

import numpy as np

from ..video import Pixels, Seconds, Timeline
from .thumbnails import halve

Box = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the picture


@dataclass(frozen=True)
class Transient:
    first: int
    last: int
    best: int
    box: Box
    evidence: float


class TransientFinder:
    def __init__(self) -> None:
        self._frames: list[Pixels] = []

    def add(self, thumbnails: Pixels, clock: Seconds) -> None:
        self._frames.append(halve(thumbnails, 3))

    def finish(self, timeline: Timeline) -> list[Transient]:
        x = np.concatenate(self._frames).astype(np.float32)
        found = []
        for n in range(1, min(10, len(x) - 1)):
            a, s, e, b = x[: -n - 1], x[1:-n], x[n:-1], x[n + 1 :]
            v = (np.minimum(abs(s - a), abs(e - b)) - abs(a - b)).mean(3).clip(0)
            for t in np.flatnonzero(v.mean((1, 2)) > 1.5):
                ys, xs = np.nonzero(v[t] > v[t].max() / 4)
                h, w = v[t].shape
                box = (xs.min() / w, ys.min() / h, (xs.max() + 1) / w, (ys.max() + 1) / h)
                t = int(t)
                found.append(Transient(t + 1, t + n, t + 1 + n // 2, box, float(v[t].mean())))
        kept: list[Transient] = []
        for c in sorted(found, key=lambda c: -c.evidence):
            if all(c.last < k.first - 3 or c.first > k.last + 3 for k in kept):
                kept.append(c)
        return kept
