"""A video file as a `Source`."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from ..errors import VideoError
from ..fingerprint import fingerprint
from ..progress import report
from .ffmpeg import FFmpegReader
from .index import FrameIndex
from .limits import NO_LIMITS, Limits
from .reader import Reader
from .source import Frame, Header
from .timeline import Timeline
from .webp import WebPReader, is_animated_webp

CHANGED = "the file has changed or gone since it was first read"


class VideoFile:
    """The video that a file held when it was first read.

    Each pass opens the file afresh, so passes can run at once, no handle stays open, and the object
    can be pickled. All that reads the file raises a VideoError if it cannot be used as a video, is
    past a limit, or has changed.

    Args:
        path: The file, which is not opened until something is asked of it.
        limits: The most that it may hold.
    """

    def __init__(self, path: str | os.PathLike[str], *, limits: Limits = NO_LIMITS) -> None:
        self.path = Path(path).absolute()
        self.name = self.path.name
        self.limits = limits
        self.fingerprint: str | None = None  # of the file as it was first read
        self._reader: Reader = FFmpegReader(self.path, self.name, limits)
        self._index: FrameIndex | None = None

    @cached_property
    def header(self) -> Header:
        with self._same_file():
            return self._reader.header()

    @property
    def timeline(self) -> Timeline:
        return self._indexed().timeline

    def frames(self) -> Generator[Frame]:
        with self._same_file():
            index = yield from self._reader.read_through()
        self._index = self._index or index

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        wanted = [int(number) for number in indices]
        index = self._indexed()
        last_written = self._last_written()
        with self._same_file(), closing(self._find(wanted, index)) as frames:
            for frame in frames:
                # These frames are put to use one by one, so a check at the end would come too late.
                if self._last_written() != last_written:
                    last_written = self._last_written()
                    self._check_same_file()
                yield frame

    def _indexed(self) -> FrameIndex:
        if self._index is None:
            with closing(self.frames()) as frames:
                for done, _ in enumerate(frames, 1):
                    report("Reading", done, self.header.frames)
        assert self._index is not None
        return self._index

    def _find(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        found = 0
        with closing(self._reader.seek(wanted, index)) as frames:
            for frame in frames:
                yield frame
                found += 1
        if found < len(wanted):
            yield from self._count_to(wanted[found:], index)

    def _count_to(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        """Find frames the slow, sure way: by counting from the start."""
        wanted_set = set(wanted)
        with closing(self._reader.read_through()) as frames:
            for number, frame in enumerate(frames):
                if number not in wanted_set:
                    report("Counting frames", number, wanted[-1])
                    continue
                if frame.pts_seconds != index.clock[number]:
                    break
                yield frame
                if number == wanted[-1]:
                    return
        raise VideoError(f"{self.name}: {CHANGED}")

    @contextmanager
    def _same_file(self) -> Iterator[None]:
        """Check the file before and after a pass. The first pass learns what it is."""
        if self.fingerprint is None:
            if is_animated_webp(self.path):
                self._reader = WebPReader(self.path, self.name, self.limits)
            self.fingerprint = fingerprint(self.path)
        else:
            self._check_same_file()
        try:
            yield
        except VideoError:
            self._check_same_file()  # a file that is being overwritten looks damaged
            raise
        self._check_same_file()

    def _check_same_file(self) -> None:
        if fingerprint(self.path) != self.fingerprint:
            raise VideoError(f"{self.name}: {CHANGED}")

    def _last_written(self) -> tuple[int, int] | None:
        """Return a sign, cheap enough for every frame, that the fingerprint is worth checking."""
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_ctime_ns
