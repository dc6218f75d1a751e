"""The one cheap pass over every frame. It keeps about a kilobyte of each."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..backbones import hsv_histograms
from ..batches import batches_ahead
from ..progress import report
from ..video import Indices, Pixels, Source
from .contrast import contrast_maps
from .events.evidence import Transient
from .events.jumps import Jump
from .events.transients import TransientFinder
from .samples import are_sampled
from .thumbnails import are_blank, colours, halve, make_thumbnails, sketch_size

BATCH_FRAMES = 32


@dataclass(frozen=True, eq=False)
class Scan:
    """What the samplers without a network know of a video."""

    miniatures: Pixels  # each frame at 16x12, or 12x16
    histograms: NDArray[np.uint16]
    blank: NDArray[np.bool_]
    sampled_frames: Indices  # about four a second
    contrast_maps: Pixels  # of the sampled frames
    transients: list[Transient]
    jumps: list[Jump]  # the strongest, in order of time


def scan(source: Source) -> Scan:
    """Decode and scale frames in one thread while measuring them in this one."""
    size = sketch_size(source.header.size)
    frames = ((frame.sketch(size), frame.pts_seconds) for frame in source.frames())
    finder = TransientFinder()
    miniatures, histograms, blank, done = [], [], [], 0
    clock, maps, mapped = [], [], []
    with closing(batches_ahead(frames, BATCH_FRAMES)) as batches:
        for batch in batches:
            thumbnails = make_thumbnails([sketch for sketch, _ in batch])
            clock.append(np.array([seconds for _, seconds in batch]))
            finder.add(thumbnails, clock[-1])
            mapped.append(are_sampled(clock[-1]))
            maps.append(contrast_maps(thumbnails[mapped[-1]]))
            rgb = colours(thumbnails)
            miniatures.append(halve(rgb, times=2))
            histograms.append(hsv_histograms(rgb))
            blank.append(are_blank(thumbnails))
            done += len(batch)
            report("Scanning", done, source.header.frames)
    sampled = are_sampled(np.concatenate(clock))
    return Scan(
        np.concatenate(miniatures),
        np.concatenate(histograms),
        np.concatenate(blank),
        np.flatnonzero(sampled),
        np.concatenate(maps)[sampled[np.concatenate(mapped)]],
        finder.finish(source.timeline),
        finder.strong_jumps,
    )
