"""Packets in, frames out, with no frame past the limit ever held in memory."""

import errno
import os
from typing import Any

import av
from av.video.stream import VideoStream

from .limits import Limits

# Two more than FFmpeg would start, so that it has work in hand while the caller is busy.
THREADS = min((os.cpu_count() or 1) + 3, 16)


def decoder_options(limits: Limits) -> dict[str, str]:
    """Cap FFmpeg's frames, leaving room for the padding that it counts as picture."""
    if limits.max_pixels is None:
        return {}
    return {"max_pixels": str(min(2 * limits.max_pixels + 2**16, 2**31 - 1))}


class Decoder:
    """Decodes one stream of the file called `name`."""

    def __init__(self, stream: VideoStream, name: str, limits: Limits) -> None:
        self.stream, self._name, self._limits = stream, name, limits
        self._check_size()
        stream.thread_type, stream.thread_count = "AUTO", THREADS
        stream.codec_context.options = decoder_options(limits)
        if stream.codec_context.name == "libdav1d":
            # With several AV1 frames in hand, chance decides which survive damage, so two passes
            # would number them differently. Its threads still share the work within a frame.
            stream.codec_context.options["max_frame_delay"] = "1"

    def decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame] | None:
        """Return the frames that a packet completes, or None if it is damaged."""
        try:
            return self.stream.decode(packet)
        except av.FFmpegError as error:
            # The cap has no error of its own. AV1 says "out of range", H.264 and HEVC keep the
            # size that they were refused, and the others forget theirs.
            forgot_size = error.errno == errno.EINVAL and not self.stream.codec_context.width
            if self._limits.max_pixels is not None and (forgot_size or error.errno == errno.ERANGE):
                raise self._limits.too_large(self._name) from error
            return None
        finally:
            self._check_size()

    def _check_size(self) -> None:
        context = self.stream.codec_context
        self._limits.check(self._name, size=(context.width, context.height))
