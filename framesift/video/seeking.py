"""Reaching chosen frames without decoding all the others."""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from itertools import chain

import av
from av.container import InputContainer
from av.video.frame import PictureType

from ..progress import report
from .decoder import Decoder
from .index import SeekTable
from .reader import SeekError


class Seeker:
    """Finds frames by the timestamps in a `SeekTable`.

    A seek may land late, or on frames that need earlier ones. So a frame counts only if the
    decoder has come from the keyframe before it without damage, and it has exactly the logged
    timestamp.
    """

    def __init__(self, container: InputContainer, decoder: Decoder, table: SeekTable) -> None:
        self._container = container
        self._decoder = decoder
        self._pts = table.pts
        self._keyframes = table.keyframes
        self._is_at_start = True
        self._found = 0  # in all pieces

    def find(self, piece: Sequence[int]) -> Generator[av.VideoFrame]:
        """Seek once, and yield the frames with these ascending numbers.

        Raises:
            SeekError: The next frame is not certain, or the decoder met damage.
        """
        wanted_pts = [self._pts[number] for number in piece]
        found = 0
        with closing(self._from_keyframe_before(piece[0], set(wanted_pts))) as frames:
            for frame in frames:
                if frame.is_corrupt or frame.pts is None:
                    raise SeekError
                if found == len(piece) or frame.pts < wanted_pts[found]:
                    continue
                if frame.pts > wanted_pts[found]:
                    raise SeekError
                yield frame
                found += 1
                self._found += 1
        if found < len(piece):
            raise SeekError

    def _from_keyframe_before(self, number: int, wanted_pts: set[int]) -> Generator[av.VideoFrame]:
        # With keyframes at 0, 30, 60 and 90, frame 70 has [30, 60].
        count = bisect_right(self._keyframes, number)
        keyframes = self._keyframes[max(count - 2, 0) : count]
        if self._is_at_start and keyframes in ([], [0]):
            yield from self._decode(wanted_pts)
            return
        for aim in reversed(keyframes):  # MPEG-TS seeks by decoding time, and may overshoot
            keyframe_pts = self._pts[keyframes[-1]]
            with closing(self._decode(wanted_pts, keyframe_pts)) as frames:
                keyframe = self._seek(self._pts[aim], keyframe_pts, frames)
                if keyframe is not None:
                    yield from chain([keyframe], frames)
                    return
        raise SeekError

    def _seek(
        self, aim_pts: int, keyframe_pts: int, frames: Generator[av.VideoFrame]
    ) -> av.VideoFrame | None:
        """Seek, and take `frames` up to the keyframe. Return it, if it is one."""
        with suppress(av.FFmpegError, SeekError):
            self._container.seek(aim_pts, stream=self._decoder.stream, backward=True)
            self._decoder.context.flush_buffers()  # a seek flushes only the stream's own decoder
            for frame in frames:
                if frame.pts is None or frame.pts >= keyframe_pts:
                    stands_alone = frame.key_frame and frame.pict_type == PictureType.I
                    return frame if frame.pts == keyframe_pts and stands_alone else None
        return None

    def _decode(
        self, wanted_pts: set[int], keyframe_pts: int | None = None
    ) -> Generator[av.VideoFrame]:
        """Decode until these frames' packets have all gone in, then empty the decoder."""
        self._is_at_start = False
        context = self._decoder.context
        can_skip = context.name == "h264"  # HEVC's "unreferenced" frames may serve layers
        needed_pts = wanted_pts if keyframe_pts is None else wanted_pts | {keyframe_pts}
        unsent: set[int | None] = set(needed_pts)
        try:
            for packet in self._container.demux(self._decoder.stream):
                if not packet.size:
                    continue
                if packet.pts == keyframe_pts and not packet.is_keyframe:
                    raise SeekError  # some decoders call every frame a keyframe
                if can_skip:
                    is_needed = packet.pts is None or packet.pts in needed_pts
                    context.skip_frame = "DEFAULT" if is_needed else "NONREF"
                yield from _undamaged(self._decoder.decode(packet))
                unsent.discard(packet.pts)
                if not unsent:
                    break
                report("Fetching frames", self._found, None)
        except av.FFmpegError as error:
            raise SeekError from error
        yield from _undamaged(self._decoder.decode(None))


def _undamaged(frames: list[av.VideoFrame] | None) -> list[av.VideoFrame]:
    if frames is None:
        raise SeekError
    return frames
