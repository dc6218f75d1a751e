"""`Video`: one video's scan and features, each computed once."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..backbones import HSV, TRANSNET, Embedder, Features, normalize
from ..errors import InputError
from ..progress import holding, report
from ..video import (
    NO_LIMITS,
    FramesInMemory,
    Indices,
    Limits,
    Source,
    Timeline,
    VideoFile,
    fit_area,
)
from .features import FeatureStore
from .outline import Outline, make_outline
from .scan import Scan, scan
from .transitions import score_transitions


class Video:
    """A video file, or frames in memory with their `times` in seconds.

    It keeps what samplers work out, so that further selections are instant. Threads may share it:
    the scan and each backbone have a lock of their own, so a slow one holds up no other.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | Sequence[Any] | ArrayLike,
        *,
        times: ArrayLike | None = None,
        embedder: Embedder | None = None,
        limits: Limits = NO_LIMITS,
    ) -> None:
        self.source: Source
        if isinstance(source, str | os.PathLike) and times is None:
            self.source = VideoFile(source, limits=limits)
        elif times is not None and not isinstance(source, str | os.PathLike):
            self.source = FramesInMemory(source, times)  # type: ignore[arg-type]
        else:
            raise InputError("give either a path, or frames with times= in seconds")
        self.name = self.source.name
        self.header = self.source.header
        self.embedder = embedder or Embedder()
        self._scan: Scan | None = None
        self._outline: Outline | None = None
        self._stores: dict[str, FeatureStore] = {}
        self._last_query: dict[str, tuple[str, Features]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the locks, and what a file can give again: a copy travels light."""
        state = {**vars(self), "_locks": {}}
        if isinstance(self.source, VideoFile):
            state.update(_scan=None, _outline=None, _stores={})
        return state

    def __repr__(self) -> str:
        return f"Video({self.name!r})"

    @property
    def timeline(self) -> Timeline:
        """Every frame's true time. If the scan is wanted too, call it first: it finds both."""
        return self.source.timeline

    def scan(self) -> Scan:
        """Return the one cheap look at every frame that serves the samplers without a network."""
        with self._turn("Scanning"):
            self._scan = self._scan or scan(self.source)
            return self._scan

    def outline(self) -> Outline:
        """Return the shots and events that the scan shows."""
        scanned = self.scan()
        with self._turn("Outlining"):
            self._outline = self._outline or make_outline(scanned, self.timeline)
            return self._outline

    def features(self, backbone: str, indices: ArrayLike | None = None) -> Features:
        """Return a unit vector for each of these frames, or for all. None is embedded twice."""
        if backbone == HSV:
            histograms = self.scan().histograms
            return normalize(histograms if indices is None else histograms[np.asarray(indices)])
        store = self.feature_store(backbone)
        wanted = np.arange(len(self.timeline)) if indices is None else np.asarray(indices, np.intp)
        if not store.known[wanted].all():
            with self._turn(backbone):
                store.embed_missing(wanted, self.source, self.embedder)
        return store.get(wanted)

    def relevance(self, backbone: str, query: str, indices: Indices) -> NDArray[np.float32]:
        """Return each of these frames' cosine with a text."""
        last = self._last_query.get(backbone)
        if last is None or last[0] != query:
            last = self._last_query[backbone] = query, self.embedder.embed(backbone, [query])[0]
        return self.features(backbone, indices) @ last[1]

    def transitions(self) -> NDArray[np.float32]:
        """Return TransNet V2's log-odds, for every frame, that one shot gives way to another."""
        store = self.feature_store(TRANSNET)
        with self._turn(TRANSNET):
            score_transitions(store, self.source, self.embedder)
        return store.get(np.arange(len(self.timeline)))[:, 0]

    def has_features(self, backbone: str) -> bool:
        """Say whether every frame's features are at hand, at no further cost."""
        if backbone == HSV:
            return self._scan is not None
        return backbone in self._stores and bool(self._stores[backbone].known.all())

    def feature_store(self, backbone: str) -> FeatureStore:
        """Return what a network has made of this video so far, to save it or to restore it."""
        return self._stores.setdefault(backbone, FeatureStore(backbone, len(self.timeline)))

    def images(self, indices: Sequence[int], *, max_pixels: int | None = None) -> list[Image.Image]:
        """Return exactly these frames, upright, shrunk to an area of `max_pixels` if larger."""
        images = dict(self.iter_images(indices, max_pixels=max_pixels))
        return [images[index] for index in indices]

    def iter_images(
        self, indices: Sequence[int], *, max_pixels: int | None = None
    ) -> Iterator[tuple[int, Image.Image]]:
        """Yield each frame's number and image in display order, holding one at a time."""
        ascending = sorted(set(indices))
        if outside := [index for index in ascending if not 0 <= index < len(self.timeline)]:
            raise InputError(
                f"indices must be from 0 to {len(self.timeline) - 1}, got {outside[0]}"
            )
        with closing(self.source.frames_at(ascending)) as frames:
            for done, (index, frame) in enumerate(zip(ascending, frames, strict=True), 1):
                yield index, Image.fromarray(frame.pixels(fit_area(frame.size, max_pixels)))
                report("Fetching frames", done, len(ascending))

    def _turn(self, work: str) -> AbstractContextManager[None]:
        """Wait for any other thread that is doing the same work."""
        return holding(self._locks.setdefault(work, threading.Lock()))
