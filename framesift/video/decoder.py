"""Packets in, frames out, with no frame past the limit ever held in memory."""

import errno
from typing import Any, TypeAlias, cast

import av
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from ..cores import usable_cores
from .limits import VideoLimits

Packet: TypeAlias = "av.Packet[Any]"

# What FFmpeg draws in place of damage depends on its number of threads. Any machine can have these.
PORTABLE_THREADS = 5
# Two more than FFmpeg would start, so that it has work in hand while the caller is busy.
THREADS = min(max(usable_cores() + 3, PORTABLE_THREADS), 16)

# WebM keeps transparency in a second bitstream, beside each packet, which only libvpx reads.
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
ALPHA_ID_BYTES = 8  # these come before that bitstream


def decoder_options(limits: VideoLimits) -> dict[str, str]:
    """Cap FFmpeg's frames, leaving room for the padding that it counts as picture."""
    if limits.max_pixels is None:
        return {}
    return {"max_pixels": str(min(2 * limits.max_pixels + 2**16, 2**31 - 1))}


class Decoder:
    """Decodes one stream of the file called `name`."""

    def __init__(self, stream: VideoStream, name: str, limits: VideoLimits) -> None:
        self.stream = stream
        self.context = stream.codec_context
        self._name = name
        self._limits = limits
        self._size_checkers: list[VideoCodecContext] = []
        self._check_size(self.context)
        if _has_alpha_bitstream(stream):
            self._switch_to_libvpx()
        self.context.thread_type = "AUTO"
        self.context.thread_count = THREADS
        self.context.options = decoder_options(limits)
        if self.context.name == "libdav1d":
            # With several AV1 frames in hand, chance decides which survive damage, so two passes
            # would number them differently. Its threads still share the work within a frame.
            self.context.options["max_frame_delay"] = "1"

    def decode_one_at_a_time(self) -> None:
        """Hold back no frames for the sake of threads. Call it before the first packet."""
        self.context.thread_type = "SLICE"

    def use_threads(self, count: int) -> None:
        """Decode with this many, or `THREADS` if that is fewer. Call it before the first packet."""
        self.context.thread_count = min(count, THREADS)

    def decode(self, packet: "Packet | None") -> list[av.VideoFrame] | None:
        """Return the frames that a packet completes, or None if it is damaged.

        Args:
            packet: The stream's next packet, or None at its end.

        Raises:
            VideoError: A frame is larger than the limit.
        """
        if self._size_checkers and packet is not None:
            colour_checker, alpha_checker = self._size_checkers
            self._decode(colour_checker, packet)
            alpha = bytes(packet.get_sidedata("matroska_block_additional"))[ALPHA_ID_BYTES:]
            if alpha:
                self._decode(alpha_checker, av.Packet(alpha))
        return self._decode(self.context, packet)

    def check_count(self, frames: int) -> None:
        """Raise a VideoError if this many frames are past the limit."""
        self._limits.check(self._name, frames=frames)

    def _switch_to_libvpx(self) -> None:
        codec = self.context.name
        self.context = _new_context(ALPHA_DECODERS[codec])
        if self._limits.max_pixels is not None:
            # libvpx allocates a frame before FFmpeg can refuse it, so FFmpeg's decoder goes first.
            self._size_checkers = [_new_context(codec), _new_context(codec)]
            for checker in self._size_checkers:
                checker.options = decoder_options(self._limits)

    def _decode(
        self, context: VideoCodecContext, packet: "Packet | None"
    ) -> list[av.VideoFrame] | None:
        try:
            return context.decode(packet)
        except av.FFmpegError as error:
            # The cap has no error of its own. AV1 says "out of range", H.264 and HEVC keep the
            # size that they were refused, and the others forget theirs.
            forgot_size = error.errno == errno.EINVAL and not context.width
            if self._limits.max_pixels is not None and (forgot_size or error.errno == errno.ERANGE):
                raise self._limits.too_large(self._name) from error
            return None
        finally:
            self._check_size(context)

    def _check_size(self, context: VideoCodecContext) -> None:
        self._limits.check(self._name, size=(context.width, context.height))


def _has_alpha_bitstream(stream: VideoStream) -> bool:
    tags = {key.lower(): value for key, value in stream.metadata.items()}
    return stream.codec_context.name in ALPHA_DECODERS and tags.get("alpha_mode") == "1"


def _new_context(codec: str) -> VideoCodecContext:
    return cast("VideoCodecContext", av.CodecContext.create(codec, "r"))
