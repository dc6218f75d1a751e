"""Reading every format that FFmpeg knows."""

from collections.abc import Generator
from contextlib import AbstractContextManager, closing
from pathlib import Path

from av.container import InputContainer

from ..errors import VideoError
from .container import format_name, open_video, stated_seconds
from .decoder import Decoder
from .decoding import DecodeLog, decode_all
from .index import FrameIndex
from .limits import NO_LIMITS, Limits
from .picture import DecodedFrame, Renderer
from .reader import GET_IT_AGAIN, NO_FRAMES, TRUNCATED
from .screening import screen
from .seeking import Seeker
from .side_data import SideData
from .source import Frame, Header
from .truncation import is_truncated


class FFmpegReader:
    """A `Reader` that uses PyAV."""

    def __init__(self, path: Path, name: str, limits: Limits) -> None:
        self._path = path
        self._name = name
        self._limits = limits
        self._needs_screening = limits != NO_LIMITS

    def header(self) -> Header:
        with self._open() as (container, decoder):
            decoder.decode_one_at_a_time()
            with closing(self._decode(container, decoder, DecodeLog())) as frames:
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
            )

    def read_through(self) -> Generator[Frame, None, FrameIndex]:
        log = DecodeLog()
        with self._open() as (container, decoder):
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
            index = log.to_index(container)
        self._limits.check(self._name, seconds=index.timeline.duration)
        return index

    def seek(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        table = index.seek_table
        if table is None:
            return
        with self._open() as (container, decoder):
            renderer = self._renderer(container, decoder)
            with closing(Seeker(container, decoder, table)) as seeker:
                for number, raw in zip(wanted, seeker.find(wanted), strict=False):
                    yield renderer.wrap(raw, table.geometries[number], index.clock[number])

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

    def _recover_last_frames(self, log: DecodeLog) -> Generator[Frame]:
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
