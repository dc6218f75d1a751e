"""Reaching chosen frames without decoding all the others."""

from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence

import av
from av.container import InputContainer

from .decoder import Decoder
from .index import SeekTable

SHORTEST_SEEK_FRAMES = 16  # decoding through a smaller gap is quicker than refilling the decoder


class Seeker:
    """Finds frames by the timestamps in a `SeekTable`.

    A seek may land late, or on frames that need earlier ones. So a frame counts only if the
    decoder has passed through the keyframe before it, and it has exactly the logged timestamp.
    """

    def __init__(self, container: InputContainer, decoder: Decoder, table: SeekTable) -> None:
        self._container = container
        self._stream = decoder.stream
        self._context = decoder.context
        self._pts = table.pts
        self._keyframes = table.keyframes
        self._needed_pts: set[int] = set()
        self._frames = self._decode()

    def find(self, indices: Sequence[int]) -> Iterator[av.VideoFrame]:
        """Yield the frames at ascending `indices`. Stop short at the first that is not certain."""
        self._needed_pts = {self._pts[index] for index in (*indices, *self._keyframes)}
        position = 0
        for index in indices:
            # With keyframes at 0, 30, 60 and 90, frame 70 has [30, 60].
            count = bisect_right(self._keyframes, index)
            keyframes = self._keyframes[max(count - 2, 0) : count]
            if keyframes and keyframes[-1] > position + SHORTEST_SEEK_FRAMES:
                frame = self._seek_to_last_of(keyframes)
                if frame is not None and keyframes[-1] != index:
                    frame = self._advance_to(index)
            else:
                frame = self._advance_to(index)
            if frame is None:
                return
            position = index
            yield frame

    def close(self) -> None:
        """Free the decoder now. The paused generator would keep it until a garbage collection."""
        self._frames.close()

    def _seek_to_last_of(self, keyframes: list[int]) -> av.VideoFrame | None:
        """MPEG-TS seeks by decoding time and overshoots, so try an earlier keyframe too."""
        for aim in reversed(keyframes):
            try:
                self._container.seek(self._pts[aim], stream=self._stream, backward=True)
            except av.FFmpegError:
                continue
            self._context.flush_buffers()  # a seek flushes only the stream's own decoder
            self._frames = self._decode()
            frame = self._advance_to(keyframes[-1])
            if frame is not None:
                return frame
        return None

    def _advance_to(self, index: int) -> av.VideoFrame | None:
        wanted_pts = self._pts[index]
        try:
            for frame in self._frames:
                if frame.pts == wanted_pts and not frame.is_corrupt:
                    return frame
                if frame.pts is None or frame.pts >= wanted_pts:
                    break
        except av.FFmpegError:
            pass
        return None

    def _decode(self) -> Generator[av.VideoFrame]:
        can_skip = self._context.name == "h264"  # HEVC's "unreferenced" frames may serve layers
        for packet in self._container.demux(self._stream):
            if can_skip:
                is_needed = packet.pts is None or packet.pts in self._needed_pts
                self._context.skip_frame = "DEFAULT" if is_needed else "NONREF"
            yield from self._context.decode(packet)
