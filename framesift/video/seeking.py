"""Reaching chosen frames without decoding all the others."""

from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from typing import cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from .decoding import Log

SHORTEST_SEEK_FRAMES = 16  # decoding through a smaller gap is quicker than refilling the decoder


class Seeker:
    """Finds frames by the timestamps in a `Log` that allows seeking.

    A seek may land late, or on frames that need earlier ones. So a frame counts only if the
    decoder has passed through the keyframe before it, and it has exactly the logged timestamp.
    """

    def __init__(self, container: InputContainer, stream: VideoStream, log: Log) -> None:
        self._container, self._stream = container, stream
        self._pts = cast("list[int]", log.pts)
        self._keyframes = log.keyframes
        self._needed: set[int] = set()
        self._frames = self._decode()

    def find(self, indices: Sequence[int]) -> Iterator[av.VideoFrame]:
        """Yield the frames at ascending `indices`. Stop short at the first that is not certain."""
        self._needed = {self._pts[index] for index in (*indices, *self._keyframes)}
        position = 0
        for index in indices:
            before = bisect_right(self._keyframes, index)
            if before and self._keyframes[before - 1] > position + SHORTEST_SEEK_FRAMES:
                position = self._keyframes[before - 1]
                # MPEG-TS seeks by decoding time and overshoots, so try one keyframe earlier too.
                aims = self._keyframes[max(before - 2, 0) : before][::-1]
                frame = next(filter(None, (self._seek(aim, position) for aim in aims)), None)
                if frame and position != index:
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

    def _seek(self, aim: int, keyframe: int) -> av.VideoFrame | None:
        try:
            self._container.seek(self._pts[aim], stream=self._stream, backward=True)
        except av.FFmpegError:
            return None
        self._frames = self._decode()
        return self._advance_to(keyframe)

    def _advance_to(self, index: int) -> av.VideoFrame | None:
        wanted = self._pts[index]
        try:
            for frame in self._frames:
                if frame.pts is None or frame.pts >= wanted:
                    return frame if frame.pts == wanted and not frame.is_corrupt else None
        except av.FFmpegError:
            pass
        return None

    def _decode(self) -> Generator[av.VideoFrame]:
        decoder = self._stream.codec_context
        can_skip = decoder.name == "h264"  # HEVC's "unreferenced" frames may serve higher layers
        for packet in self._container.demux(self._stream):
            if can_skip:
                is_needed = packet.pts is None or packet.pts in self._needed
                decoder.skip_frame = "DEFAULT" if is_needed else "NONREF"
            yield from self._stream.decode(packet)
