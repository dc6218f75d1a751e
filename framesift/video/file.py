"""A video file as a `Source`."""

import os
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, closing
from functools import cached_property
from pathlib import Path

from av.container import InputContainer

from ..errors import VideoError
from ..progress import report
from .container import open_video
from .decoder import Decoder
from .decoding import Log, decode_all, stated_seconds
from .limits import NO_LIMITS, Limits
from .picture import DecodedFrame, Orientation, Renderer
from .screening import screen
from .seeking import Seeker
from .source import Frame, Header
from .timeline import Timeline

NO_FRAMES = "none of its frames can be decoded"
CHANGED = "the file has changed or gone since it was first read"


class VideoFile:
    """Reads a file afresh for each pass, so passes can run at once and no handle stays open."""

    def __init__(self, path: str | os.PathLike[str], *, limits: Limits = NO_LIMITS) -> None:
        self.path = Path(path).absolute()  # FFmpeg takes "take1:a.mp4" for a protocol
        self.name = self.path.name
        self.limits = limits
        self._is_screened = limits == NO_LIMITS
        self._read: tuple[Log, Timeline] | None = None
        self._version_read = (0, 0)
        self._orientation = Orientation()  # the first frame's: later ones may not repeat it

    @cached_property
    def header(self) -> Header:
        with self._open() as (container, decoder):
            stream = decoder.stream
            stream.thread_type = "SLICE"  # frame threads would decode several to give one
            first = next(decode_all(container, decoder, Log()), None)
            if first is None:
                raise VideoError(f"{self.name}: {NO_FRAMES}")
            seconds = stated_seconds(container)
            estimate = round((seconds or 0) * (stream.average_rate or stream.guessed_rate or 0))
            renderer = Renderer(self.name, Orientation.of(first), stream.sample_aspect_ratio)
            self.limits.check(self.name, size=renderer.size(first))
            return Header(
                size=renderer.size(first),
                seconds=seconds,
                frames=stream.frames or estimate or None,
                container=container.format.name.partition(",")[0],
                codec=stream.codec_context.codec.canonical_name,
                pixel_format=first.format.name,
            )

    @property
    def timeline(self) -> Timeline:
        return self._read_through()[1]

    def frames(self) -> Generator[Frame]:
        log = Log()
        with self._open() as (container, decoder):
            yield from self._decode(container, decoder, log)
            if log.ended_early(container):
                raise VideoError(
                    f"{self.name}: the file is truncated: its data ends after {len(log.pts)} "
                    "frames, before the video does; copy or download it again"
                )
            if log.lacks_last_frames():
                yield from self._recover_last_frames(log)
            if not log.pts:
                raise VideoError(f"{self.name}: {NO_FRAMES}")
            timeline = log.timeline(container)
            self.limits.check(self.name, seconds=timeline.duration)
            self._read, self._version_read = (log, timeline), self._version()

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        wanted = [int(index) for index in indices]
        log, _ = self._read_through()
        if self._version() != self._version_read:
            raise VideoError(f"{self.name}: {CHANGED}")
        found = 0
        if log.allows_seeking():
            with self._open() as (container, decoder):
                renderer = self._renderer(decoder)
                with closing(Seeker(container, decoder.stream, log)) as seeker:
                    for frame in seeker.find(wanted):
                        yield DecodedFrame(frame, renderer, log.clock[wanted[found]])
                        found += 1
        if found < len(wanted):
            yield from self._count_to(wanted[found:], log)

    def _open(self) -> AbstractContextManager[tuple[InputContainer, Decoder]]:
        if not self._is_screened:
            screen(self.path, self.name, self.limits)
            self._is_screened = True
        return open_video(self.path, self.name, self.limits)

    def _decode(self, container: InputContainer, decoder: Decoder, log: Log) -> Generator[Frame]:
        renderer = None
        for frame in decode_all(container, decoder, log):
            if len(log.pts) == 1:
                self._orientation = Orientation.of(frame)
            renderer = renderer or self._renderer(decoder)
            self.limits.check(self.name, frames=len(log.pts), size=renderer.size(frame))
            yield DecodedFrame(frame, renderer, log.clock[-1])

    def _recover_last_frames(self, log: Log) -> Generator[Frame]:
        """PyAV drops all that frame threads still hold behind a damaged packet near the end."""
        with self._open() as (container, decoder):
            decoder.stream.thread_type = "SLICE"
            yield from self._decode(container, decoder, log)

    def _renderer(self, decoder: Decoder) -> Renderer:
        return Renderer(self.name, self._orientation, decoder.stream.sample_aspect_ratio)

    def _count_to(self, indices: list[int], log: Log) -> Generator[Frame]:
        """Find frames the slow, sure way: by counting from the start."""
        with closing(self.frames()) as frames:
            wanted = set(indices)
            for number, frame in enumerate(frames):
                if number not in wanted:
                    report("Counting frames", number, indices[-1])
                elif frame.clock_seconds == log.clock[number]:
                    yield frame
                    if number == indices[-1]:
                        return
                else:
                    break
        raise VideoError(f"{self.name}: {CHANGED}")

    def _read_through(self) -> tuple[Log, Timeline]:
        if self._read is None:
            with closing(self.frames()) as frames:
                for done, _ in enumerate(frames, 1):
                    report("Reading", done, self.header.frames)
        assert self._read is not None
        return self._read

    def _version(self) -> tuple[int, int]:
        if not self.path.exists():
            raise VideoError(f"{self.name}: {CHANGED}")
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns
