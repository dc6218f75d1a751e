"""`Video`: one video's scan and features, each computed once."""

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..backbones import HSV, TRANSNET, Embedder, Features, may_be_backbone, normalize
from ..errors import InputError
from ..progress import holding, report
from ..video import (
    NO_LIMITS,
    FramesInMemory,
    Indices,
    Source,
    SourcePart,
    Timeline,
    TimeRange,
    VideoFile,
    VideoLimits,
    fit_area,
)
from .features import FeatureStore
from .outline import Outline, make_outline
from .scan import Scan, Scanner
from .transitions import score_transitions


class Video:
    """A video file, or frames in memory with their `times` in seconds.

    It keeps what samplers work out, so that further selections are instant. Threads may share it:
    the scan and each backbone have a lock of their own, so a slow one holds up no other.

    Whatever reads frames raises a VideoError if the file cannot be used as a video, is past a
    limit, or has changed since it was first read.

    Args:
        source: A file's path. Or frames: PIL images, or uint8 RGB arrays or CPU tensors with
            their channels first or last.
        times: When each frame in memory is shown, in seconds from any start. Not for a file.
        embedder: How it reaches networks. By default they run in this process.
        limits: The most that a file may hold.

    Raises:
        InputError: Frames come without times or a path with them, or either is malformed.
        VideoError: The file's header is not that of a video, or is past a limit.
    """

    first_frame = 0  # its number in the whole video, if this is a `part`
    offset_seconds = 0.0  # likewise, its time

    def __init__(
        self,
        source: str | os.PathLike[str] | Sequence[Any] | ArrayLike,
        *,
        times: ArrayLike | None = None,
        embedder: Embedder | None = None,
        limits: VideoLimits = NO_LIMITS,
    ) -> None:
        if isinstance(source, str | os.PathLike) and times is None:
            self._open(VideoFile(source, limits=limits), embedder)
        elif times is not None and not isinstance(source, str | os.PathLike):
            self._open(FramesInMemory(source, times), embedder)  # type: ignore[arg-type]
        else:
            raise InputError("give either a path, or frames with times= in seconds")

    def _open(self, source: Source, embedder: Embedder | None) -> None:
        self.source = source
        self.name = source.name
        self.header = source.header
        self.embedder = embedder or Embedder()
        self._scanner = Scanner()
        self._scan: Scan | None = None
        self._outline: Outline | None = None
        self._stores: dict[str, FeatureStore] = {}
        self._last_query: dict[str, tuple[str, Features]] = {}
        self._parts: dict[TimeRange, Video] = {}
        self._locks: dict[str, threading.Lock] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the locks, and what a file can give again: a copy travels light."""
        state = {**vars(self), "_locks": {}, "_parts": {}, "_scanner": Scanner()}
        if isinstance(self.source, VideoFile):
            state.update(_scan=None, _outline=None, _stores={})
        return state

    def __repr__(self) -> str:
        return f"Video({self.name!r})"

    @property
    def timeline(self) -> Timeline:
        """Every frame's true time. Some files must be decoded for it, so call `scan` first."""
        return self.source.timeline

    def part(self, time_range: TimeRange) -> "Video":
        """Return a range as a video of its own, whose frames and times count from 0.

        It works as long as this video is kept. The latest part is reused, with its scan.

        Raises:
            VideoError: The video ends before the range starts.
        """
        if time_range.is_whole:
            return self
        with self._turn("Cutting"):
            if time_range not in self._parts:
                self._parts = {time_range: _VideoPart(self, SourcePart(self.source, time_range))}
            return self._parts[time_range]

    def scan(self) -> Scan:
        """Return the one cheap look at every frame that serves the samplers without a network.

        A scan that was stopped goes on from where it was.
        """
        with self._turn("Scanning"):
            if self._scan is None:
                self._scan = self._scanner.scan(self.source)
            return self._scan

    def outline(self) -> Outline:
        """Return the shots and events that the scan shows."""
        scanned = self.scan()
        with self._turn("Outlining"):
            if self._outline is None:
                self._outline = make_outline(scanned, self.timeline)
            return self._outline

    def features(self, backbone: str, indices: ArrayLike | None = None) -> Features:
        """Return a unit vector for each of some frames. No frame is embedded twice.

        Args:
            backbone: A name in `BACKBONES`, a timm or open_clip model, or a folder that holds one.
            indices: Frame numbers, in any order. None means every frame.

        Raises:
            InputError: There is no such backbone.
            ModelError: Its network cannot be loaded, or runs out of memory.
        """
        if not may_be_backbone(backbone):
            raise InputError(f"{backbone!r} is not a backbone")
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
        """Return the cosine between a text and each of some frames.

        Args:
            backbone: One that reads text, as "siglip" does.
            query: The text.
            indices: Frame numbers, in any order.

        Raises:
            InputError: There is no such backbone, or it reads no text.
            ModelError: Its network cannot be loaded, or runs out of memory.
        """
        last_query, vector = self._last_query.get(backbone, (None, None))
        if vector is None or last_query != query:
            vector = self.embedder.embed(backbone, [query])[0]
            self._last_query[backbone] = query, vector
        return self.features(backbone, indices) @ vector

    def transitions(self) -> NDArray[np.float32]:
        """Return TransNet V2's log-odds, for every frame, that one shot gives way to another.

        Raises:
            ModelError: The network cannot be loaded.
        """
        store = self.feature_store(TRANSNET)
        with self._turn(TRANSNET):
            score_transitions(store, self.source, self.embedder)
        return store.get(np.arange(len(self.timeline)))[:, 0]

    def has_features(self, backbone: str) -> bool:
        """Say whether `features(backbone)` has every frame's vector at hand, at no further cost."""
        if backbone == HSV:
            return self._scan is not None
        return backbone in self._stores and bool(self._stores[backbone].known.all())

    def frames_known(self, network: str) -> NDArray[np.bool_]:
        """Say for each frame whether it has been through a network."""
        return self.feature_store(network).known

    def feature_store(self, network: str) -> FeatureStore:
        """Return what a network has made of this video so far, to save it or to restore it.

        Args:
            network: A backbone, whose store holds vectors, or TransNet, whose store holds scores.
        """
        return self._stores.setdefault(network, FeatureStore(network, len(self.timeline)))

    def images(self, indices: Sequence[int], *, max_pixels: int | None = None) -> list[Image.Image]:
        """Return exactly these frames, upright, as RGB images.

        Args:
            indices: Frame numbers, in the order wanted. One may be repeated.
            max_pixels: The area that larger frames are scaled down to. None keeps their size.

        Raises:
            InputError: The video has no frame of such a number.
        """
        images = dict(self.iter_images(indices, max_pixels=max_pixels))
        return [images[index] for index in indices]

    def iter_images(
        self, indices: Sequence[int], *, max_pixels: int | None = None
    ) -> Iterator[tuple[int, Image.Image]]:
        """Yield each frame's number and image once, in display order, holding one at a time.

        It takes the arguments of `images`, and raises the same errors.
        """
        ascending = sorted(set(indices))
        for index in ascending:
            if not 0 <= index < len(self.timeline):
                raise InputError(f"indices must be from 0 to {len(self.timeline) - 1}, got {index}")
        with closing(self.source.frames_at(ascending)) as frames:
            for done, (index, frame) in enumerate(zip(ascending, frames, strict=True), 1):
                yield index, Image.fromarray(frame.pixels(fit_area(frame.size, max_pixels)))
                report("Fetching frames", done, len(ascending))

    def _turn(self, work: str) -> AbstractContextManager[None]:
        """Wait for any other thread that is doing the same work."""
        return holding(self._locks.setdefault(work, threading.Lock()))


class _VideoPart(Video):
    """It has its own scan and transitions, which depend on where it starts and ends.

    A backbone's vectors do not, so it shares the whole video's.
    """

    def __init__(self, whole: Video, source: SourcePart) -> None:
        self._open(source, whole.embedder)
        self.first_frame = source.numbers.start
        self.offset_seconds = source.offset_seconds
        self._whole = weakref.proxy(whole)  # a cycle would keep both in memory
        self._numbers = np.array(source.numbers)

    def features(self, backbone: str, indices: ArrayLike | None = None) -> Features:
        if backbone == HSV:
            return super().features(backbone, indices)
        numbers = self._numbers if indices is None else self._numbers[np.asarray(indices, np.intp)]
        return np.asarray(self._whole.features(backbone, numbers))

    def frames_known(self, network: str) -> NDArray[np.bool_]:
        if network == TRANSNET:
            return super().frames_known(network)
        return np.asarray(self._whole.frames_known(network)[self._numbers])
