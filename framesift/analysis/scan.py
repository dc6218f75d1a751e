"""The one cheap pass over every frame. It keeps about a kilobyte of each."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..backbones import hsv_histograms
from ..batches import batches_ahead
from ..progress import report
from ..video import Pixels, Source
from .thumbnails import halve, thumbnail_size
from .transients import Transient, TransientFinder

BATCH_FRAMES = 32


@dataclass(frozen=True, eq=False)
class Scan:
    """What the samplers without a network know of a video."""

    miniatures: Pixels  # each frame at 16x12, or 12x16
    histograms: NDArray[np.uint16]
    transients: list[Transient]  # strongest first

    @property
    def nbytes(self) -> int:
        return self.miniatures.nbytes + self.histograms.nbytes


def scan(source: Source) -> Scan:
    """Decode and shrink frames in one thread while measuring them in this one."""
    size = thumbnail_size(source.header.size)
    frames = ((frame.pixels(size), frame.clock_seconds) for frame in source.frames())
    finder = TransientFinder()
    miniatures, histograms, done = [], [], 0
    with closing(batches_ahead(frames, BATCH_FRAMES)) as batches:
        for batch in batches:
            thumbnails = np.stack([pixels for pixels, _ in batch])
            finder.add(thumbnails, np.array([seconds for _, seconds in batch]))
            halves = halve(thumbnails)
            histograms.append(hsv_histograms(halves))
            miniatures.append(halve(halves, times=2))
            done += len(batch)
            report("Scanning", done, source.header.frames)
    transients = finder.finish(source.timeline)
    return Scan(np.concatenate(miniatures), np.concatenate(histograms), transients)
