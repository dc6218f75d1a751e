"""A `Video` that keeps count of the memory and the time of its work, whoever asks for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...analysis import Video
from ...analysis.outline import Outline
from ...analysis.scan import Scan
from ...backbones import HSV, TRANSNET, Embedder, Features
from ...selectors import Needs
from ...video import Indices, TimeRange
from . import costs
from .billing import charge
from .metering import MeteredSource
from .pool import ResourcePool

FRAMES_DECODED_A_FETCH = 60  # to reach one frame from its keyframe, in a typical file


class MeteredVideo(Video):
    """Reserves an estimate while it scans or outlines, and then measures what it keeps.

    Both raise an OverCapacityError if the server has too little memory left.

    Attributes:
        kept_bytes: All that it holds, but for networks' features.
        outline_seconds: What the outline took, without the scan.
    """

    def __init__(self, path: Path, embedder: Embedder, pool: ResourcePool) -> None:
        super().__init__(path, embedder=embedder, limits=pool.limits.for_video)
        self.source = MeteredSource(self.source, pool)
        self.kept_bytes = 0
        self.outline_seconds = 0.0
        self._pool = pool
        self._part_seconds: dict[tuple[TimeRange, str], float] = {}
        self._pass_seconds: dict[tuple[str, int], float] = {}

    def scan(self) -> Scan:
        if self._scan is not None:
            return self._scan
        with self._metering(costs.scanning(self.header.frames or 0, self.header.seconds or 0)):
            return super().scan()

    def outline(self) -> Outline:
        if self._outline is not None:
            return self._outline
        self.scan()
        started = time.perf_counter()
        with self._metering(costs.outlining(len(self.timeline), self.timeline.duration)):
            outline = super().outline()
        # Whoever waited for another to make it came later, and so took less time.
        self.outline_seconds = max(self.outline_seconds, time.perf_counter() - started)
        return outline

    def read_part(self, time_range: TimeRange, needs: Needs) -> float:
        """Give a range its own scan and outline if they are needed, and return what those took."""
        part = self.part(time_range)
        size = len(part.timeline), part.timeline.duration
        seconds = 0.0
        for is_needed, made, make, memory in (
            (needs.scan or needs.outline, part._scan, part.scan, costs.scanning(*size)),
            (needs.outline, part._outline, part.outline, costs.outlining(*size)),
        ):
            if not is_needed:
                continue
            key = time_range, make.__name__
            if made is None:
                started = time.perf_counter()
                with self._metering(memory):
                    make()
                taken = time.perf_counter() - started
                self._part_seconds[key] = max(self._part_seconds.get(key, 0), taken)
            seconds += self._part_seconds.get(key, 0)
        return seconds

    def features(self, backbone: str, indices: ArrayLike | None = None) -> Features:
        started = time.perf_counter()
        features = super().features(backbone, indices)
        if backbone != HSV:
            frames = np.arange(len(features)) if indices is None else np.asarray(indices, np.intp)
            charge(backbone, frames, time.perf_counter() - started)
        return features

    def transitions(self) -> NDArray[np.float32]:
        started = time.perf_counter()
        scores = super().transitions()
        charge(TRANSNET, np.arange(len(scores)), time.perf_counter() - started)
        return scores

    def seconds_of_pass(self, network: str, frames: Indices, scan_seconds: float) -> float:
        """Return what a pass over these frames alone took, or would have. They must be known.

        Frames that were part of a larger pass shared its reading, so theirs is estimated and added:
        10 frames of 3,000 take a fifth of the scan's time to read.
        """
        store = self.feature_store(network)
        seconds = float(store.seconds[frames].sum())
        if len(frames) < np.count_nonzero(store.known):
            share_decoded = min(1, len(frames) * FRAMES_DECODED_A_FETCH / len(store.known))
            seconds += share_decoded * scan_seconds
        # The first answer stands, so that no later pass changes it.
        return self._pass_seconds.setdefault((network, hash(frames.tobytes())), seconds)

    @contextmanager
    def _metering(self, estimate: int) -> Iterator[None]:
        with self._pool.reserving_memory(estimate):
            try:
                yield
            finally:  # work that is stopped may keep a part
                self.kept_bytes = costs.bytes_held(self, apart_from=[self._pool, self._stores])
