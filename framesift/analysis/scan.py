"""The one cheap pass over every frame. It keeps about a kilobyte of each."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..backbones import hsv_histograms
from ..batches import batches_ahead
from ..progress import report
from ..video import Pixels, Source
from .evidence import Transient
from .thumbnails import are_blank, colours, halve, make_thumbnails, sketch_size
from .transients import TransientFinder

BATCH_FRAMES = 32


@dataclass(frozen=True, eq=False)
class Scan:
    """What the samplers without a network know of a video."""

    miniatures: Pixels  # each frame at 16x12, or 12x16
    histograms: NDArray[np.uint16]
    blank: NDArray[np.bool_]
    transients: list[Transient]  # strongest first


def scan(source: Source) -> Scan:
    """Decode and scale frames in one thread while measuring them in this one."""
    size = sketch_size(source.header.size)
    frames = ((frame.sketch(size), frame.clock_seconds) for frame in source.frames())
    finder = TransientFinder()
    miniatures, histograms, blank, done = [], [], [], 0
    with closing(batches_ahead(frames, BATCH_FRAMES)) as batches:
        for batch in batches:
            thumbnails = make_thumbnails([sketch for sketch, _ in batch])
            finder.add(thumbnails, (seconds for _, seconds in batch))
            rgb = colours(thumbnails)
            miniatures.append(halve(rgb, times=2))
            histograms.append(hsv_histograms(rgb))
            blank.append(are_blank(thumbnails))
            done += len(batch)
            report("Scanning", done, source.header.frames)
    return Scan(
        np.concatenate(miniatures),
        np.concatenate(histograms),
        np.concatenate(blank),
        finder.finish(source.timeline),
    )
