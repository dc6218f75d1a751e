"""A video file as a `Source`."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from ..batches import batches_ahead, lazy_batches
from ..errors import VideoError
from ..fingerprint import fingerprint
from ..progress import report
from .ffmpeg import FFmpegReader
from .index import FrameIndex
from .limits import NO_LIMITS, VideoLimits
from .pieces import Pieces
from .reader import Reader, SeekError
from .source import BATCH_FRAMES, Frame, Header, Result
from .timeline import Timeline
from .webp import WebPReader, is_animated_webp

CHANGED = "the file has changed or gone since it was first read"
MEASURED_BYTES_PER_FRAME = 16_000  # a thumbnail, and a little more
DECODED_BYTES_PER_PIXEL = 3


class VideoFile:
    """The video that a file held when it was first read.

    Each pass opens the file afresh, so passes can run at once, no handle stays open, and the object
    can be pickled. All that reads the file raises a VideoError if it cannot be used as a video, is
    past a limit, or has changed.

    Args:
        path: The file, which is not opened until something is asked of it.
        limits: The most that it may hold.
    """

    def __init__(self, path: str | os.PathLike[str], *, limits: VideoLimits = NO_LIMITS) -> None:
        self.path = Path(path).absolute()
        self.name = self.path.name
        self.limits = limits
        self.fingerprint: str | None = None  # of the file as it was first read
        self._reader: Reader = FFmpegReader(self.path, self.name, limits)
        self._header: Header | None = None
        self._index: FrameIndex | None = None
        self._is_read_through = False  # and so all of its damage is known

    @property
    def header(self) -> Header:
        if self._header is None:
            with self._same_file():
                header = self._reader.header()
            self._header = header
        return self._header

    @property
    def timeline(self) -> Timeline:
        return self._indexed().timeline

    @property
    def quick_timeline(self) -> Timeline | None:
        index = self._quick_index()
        return index.timeline if index else None

    def frames(self) -> Generator[Frame]:
        with self._same_file():
            index = yield from self._reader.read_through()
        if not self._is_read_through:
            self._index = index
            self._is_read_through = True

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

    def map_batches(
        self,
        measure: Callable[[Iterator[Frame]], Result],
        *,
        start: int,
        stop: int | None = None,
        while_waiting: Callable[[], None],
    ) -> Generator[Result]:
        def measure_all(frames: Iterable[Frame]) -> Generator[Result]:
            return (measure(batch) for batch in lazy_batches(frames, BATCH_FRAMES))

        index = self._quick_index()
        if index is not None:
            pieces = self._split(range(len(index.timeline))[start:stop], index)
            if pieces.suit_threads(MEASURED_BYTES_PER_FRAME):
                measured = pieces.map(lambda frames: list(measure_all(frames)), while_waiting)
                with self._same_file(), suppress(SeekError), closing(measured):
                    for piece, results in measured:
                        yield from results
                        start += len(piece)
                    return

        # Damage is left to this one pass, so that it is met in the same way on any machine.
        frames = self._frames_from(start) if stop is None else self.frames_at(range(start, stop))
        with (
            closing(frames),
            closing(batches_ahead(measure_all(frames), 1, while_waiting)) as batches,
        ):
            for results in batches:
                yield from results

    def _quick_index(self) -> FrameIndex | None:
        if self._index is None:
            with self._same_file():
                index = self._reader.packet_index()
            self._index = self._index or index  # another thread may have read it through
        return self._index

    def _indexed(self) -> FrameIndex:
        if self._quick_index() is None:
            with closing(self.frames()) as frames:
                for done, _ in enumerate(frames, 1):
                    report("Reading", done, self.header.frames)
        assert self._index is not None
        return self._index

    def _split(self, wanted: Sequence[int], index: FrameIndex) -> Pieces:
        return Pieces(self._reader, index, wanted, self.header.size)

    def _frames_from(self, start: int) -> Generator[Frame]:
        with closing(self.frames()) as frames:
            for done, _ in enumerate(islice(frames, start)):
                report("Counting frames", done, start)
            yield from frames

    def _find(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        found = 0

        def while_waiting() -> None:
            report("Fetching frames", found, len(wanted))

        frame_bytes = DECODED_BYTES_PER_PIXEL * math.prod(self.header.size)
        sought = self._split(wanted, index).frames(frame_bytes, while_waiting)
        with suppress(SeekError), closing(sought):
            for frame in sought:
                yield frame
                found += 1
            return
        yield from self._count_to(wanted[found:], index)

    def _count_to(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        """Find frames the slow, sure way: by counting from the start.

        A first pass goes on to the end, to report any damage that made seeking fail.
        """
        remaining = set(wanted)
        with closing(self.frames()) as frames:
            for number, frame in enumerate(frames):
                if number in remaining:
                    if frame.pts_seconds != index.clock[number]:
                        break
                    remaining.remove(number)
                    yield frame
                if self._is_read_through and not remaining:
                    break
                report("Counting frames", number, len(index.clock))
        if remaining:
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
