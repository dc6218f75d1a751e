"""The one cheap pass over every frame. It keeps about a kilobyte of each.

Decoders make thumbnails of separate pieces of the video, side by side. The thumbnails are then put
back in order, and only then searched for transients, so the pieces leave no mark on the result.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backbones import hsv_histograms
from ..cores import usable_cores
from ..progress import report
from ..video import Downscaled, Frame, Indices, Pixels, Seconds, Size, Source, Timeline
from .contrast import contrast_maps
from .events.evidence import Transient
from .events.jumps import Jump
from .events.transients import TransientFinder
from .samples import are_sampled
from .thumbnails import are_blank, colours, downscaled_size, halve, make_thumbnails

CORES_PER_SEARCHER = 2  # decoding takes most of them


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


class _Measures(NamedTuple):
    """What is kept of some consecutive frames. None of it depends on the frames around them."""

    clock: Seconds
    miniatures: Pixels
    histograms: NDArray[np.uint16]
    blank: NDArray[np.bool_]
    is_mapped: NDArray[np.bool_]  # the sampled frames, and those at the ends, which may be
    contrast_maps: Pixels


class Scanner:
    """Scans one video. After a stop, another call of `scan` goes on from where it was."""

    def __init__(self) -> None:
        self._start_over()

    def scan(self, source: Source) -> Scan:
        """Scan the frames that are left, and return the result for all.

        Raises:
            VideoError: The video cannot be read.
        """
        if self._done != self._finder.frames_added:  # it was interrupted in the middle of a batch
            self._start_over()

        def report_progress() -> None:
            report("Scanning", self._done, source.header.frames)

        measure = partial(_measure, size=downscaled_size(source.header.size))
        batches = source.map_batches(measure, start=self._done, while_waiting=report_progress)
        searchers = max(1, usable_cores() // CORES_PER_SEARCHER)
        with ThreadPoolExecutor(searchers, "framesift-search") as pool, closing(batches):
            for thumbnails, measures in batches:
                self._finder.add(thumbnails, measures.clock, pool)
                self._finder.wait_until_within(2 * searchers)
                self._measures.append(measures)
                self._done += len(thumbnails)
                report_progress()
        timeline = source.timeline
        try:
            return self._joined(timeline)
        finally:
            self._start_over()

    def _start_over(self) -> None:
        self._finder = TransientFinder()
        self._measures: list[_Measures] = []
        self._done = 0

    def _joined(self, timeline: Timeline) -> Scan:
        whole = _Measures(*map(np.concatenate, zip(*self._measures, strict=True)))
        is_sampled = are_sampled(whole.clock)
        transients = self._finder.finish(timeline)
        return Scan(
            miniatures=whole.miniatures,
            histograms=whole.histograms,
            blank=whole.blank,
            sampled_frames=np.flatnonzero(is_sampled),
            contrast_maps=whole.contrast_maps[is_sampled[whole.is_mapped]],
            transients=transients,
            jumps=self._finder.strong_jumps,
        )


def _measure(frames: Iterator[Frame], size: Size) -> tuple[Pixels, _Measures]:
    """Return a batch's thumbnails, and what is kept of it."""
    seconds = []

    def downscale(frame: Frame) -> Downscaled:
        seconds.append(frame.pts_seconds)
        return frame.downscale(size)

    thumbnails = make_thumbnails(map(downscale, frames))
    rgb = colours(thumbnails)
    clock = np.array(seconds)
    is_mapped = are_sampled(clock)
    return thumbnails, _Measures(
        clock=clock,
        miniatures=halve(rgb, times=2),
        histograms=hsv_histograms(rgb),
        blank=are_blank(thumbnails),
        is_mapped=is_mapped,
        contrast_maps=contrast_maps(thumbnails[is_mapped]),
    )
