"""Reading every format that FFmpeg knows."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from av.container import InputContainer

from ..errors import VideoError
from .container import format_name, open_video, stated_seconds
from .decoder import PORTABLE_THREADS, Decoder
from .decoding import DecodeLog, decode_all
from .index import FrameIndex
from .limits import NO_LIMITS, VideoLimits
from .packet_index import index_packets, one_frame_a_packet
from .picture import DecodedFrame, Renderer
from .reader import GET_IT_AGAIN, NO_FRAMES, TRUNCATED, PieceFinder, SeekError
from .screening import screen
from .seeking import Seeker
from .side_data import SideData
from .source import Frame, Header
from .truncation import is_truncated

FEWEST_INDEXED_FRAMES = 128  # fewer are as soon decoded


class FFmpegReader:
    """A `Reader` that uses PyAV."""

    def __init__(self, path: Path, name: str, limits: VideoLimits) -> None:
        self._path = path
        self._name = name
        self._limits = limits
        self._needs_screening = limits != NO_LIMITS
        self._header: Header | None = None
        self._packet_index: FrameIndex | None = None
        self._has_tried_packets = False

    def header(self) -> Header:
        self._header = self._header or self._read_header()
        return self._header

    def packet_index(self) -> FrameIndex | None:
        if not self._has_tried_packets:
            self._packet_index = self._index_packets()
            self._has_tried_packets = True
        return self._packet_index

    def read_through(self) -> Generator[Frame, None, FrameIndex]:
        log = DecodeLog()
        with self._open() as (container, decoder):
            if self._packet_index is not None:  # it is read through mostly when it is damaged
                decoder.use_threads(PORTABLE_THREADS)
            with closing(self._decode_to_the_end(container, decoder, log)) as frames:
                first = next(frames)
                yield first  # at once, as some callers want no other
                index = self.packet_index()
                if index is not None:
                    return (yield from one_frame_a_packet(first, frames, index, log))
                yield from frames
            index = log.to_index(container)
        self._limits.check(self._name, seconds=index.timeline.duration)
        return index

    @contextmanager
    def seeking(self, index: FrameIndex, threads: int) -> Iterator[PieceFinder]:
        table = index.seek_table
        if table is None:
            raise SeekError
        seekers: dict[int, tuple[Seeker, Renderer]] = {}  # by thread
        with ExitStack() as open_files:

            def find(piece: Sequence[int]) -> Generator[Frame]:
                thread = threading.get_ident()
                if thread not in seekers:
                    container, decoder = open_files.enter_context(self._open())
                    decoder.use_threads(threads)
                    seeker = Seeker(container, decoder, table)
                    seekers[thread] = seeker, self._renderer(container, decoder)
                seeker, renderer = seekers[thread]
                renderer = renderer.copy()  # another thread may render this piece's frames
                with closing(seeker.find(piece)) as found:
                    for number, raw in zip(piece, found, strict=True):
                        frame = renderer.wrap(raw, table.geometries[number], index.clock[number])
                        self._limits.check(self._name, size=frame.size)
                        yield frame

            yield find

    def _read_header(self) -> Header:
        log = DecodeLog()
        with self._open() as (container, decoder):
            decoder.decode_one_at_a_time()
            with closing(self._decode(container, decoder, log)) as frames:
                first = next(frames, None)
            if first is None:
                raise VideoError(f"{self._name}: {NO_FRAMES}")
            stream = decoder.stream
            seconds = stated_seconds(container)
            estimate = round((seconds or 0) * (stream.average_rate or stream.guessed_rate or 0))
            return Header(
                size=first.size,
                seconds=seconds,
                frames=stream.frames or estimate or None,
                container=format_name(container),
                codec=stream.codec_context.codec.canonical_name,
                pixel_format=first.raw.format.name,
                has_hidden_start=log.packets.hides_frames,
            )

    def _index_packets(self) -> FrameIndex | None:
        claimed_frames = self.header().frames
        if claimed_frames is not None and claimed_frames < FEWEST_INDEXED_FRAMES:
            return None
        with self._open() as (container, decoder):
            index = index_packets(container, decoder)
        if index is not None:
            timeline = index.timeline
            self._limits.check(self._name, seconds=timeline.duration, frames=len(timeline))
        return index

    def _open(self) -> AbstractContextManager[tuple[InputContainer, Decoder]]:
        if self._needs_screening:
            screen(self._path, self._name, self._limits)
            self._needs_screening = False
        return open_video(self._path, self._name, self._limits)

    def _decode(
        self, container: InputContainer, decoder: Decoder, log: DecodeLog
    ) -> Generator[DecodedFrame]:
        renderer = self._renderer(container, decoder)
        for raw in decode_all(container, decoder, log):
            frame = renderer.wrap(raw, log.geometries[-1], log.clock[-1])
            self._limits.check(self._name, frames=log.frames, size=frame.size)
            yield frame

    def _decode_to_the_end(
        self, container: InputContainer, decoder: Decoder, log: DecodeLog
    ) -> Generator[DecodedFrame]:
        yield from self._decode(container, decoder, log)
        if is_truncated(container, decoder.stream, log):
            raise VideoError(
                f"{self._name}: {TRUNCATED}: its data ends after {log.frames} frames, "
                f"before the video does; {GET_IT_AGAIN}"
            )
        if log.lacks_last_frames():
            yield from self._recover_last_frames(log)
        if not log.frames:
            raise VideoError(f"{self._name}: {NO_FRAMES}")

    def _recover_last_frames(self, log: DecodeLog) -> Generator[DecodedFrame]:
        """PyAV drops all that frame threads still hold behind a damaged packet near the end."""
        with self._open() as (container, decoder):
            decoder.decode_one_at_a_time()
            yield from self._decode(container, decoder, log)

    def _renderer(self, container: InputContainer, decoder: Decoder) -> Renderer:
        side_data = SideData.of(decoder.stream)
        if side_data.is_dolby_vision_only:
            raise VideoError(
                f"{self._name}: it is Dolby Vision with no ordinary base layer, so its colours "
                "would be wrong; export it as HDR10, HLG or SDR"
            )
        # Windows' 32-bit pictures, as screen recorders write them, leave the fourth byte at zero.
        is_from_windows = format_name(container) == "avi"
        return Renderer(self._name, side_data.crop, alpha_may_be_padding=is_from_windows)
