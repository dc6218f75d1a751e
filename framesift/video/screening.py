"""Refusing a file that is past a limit, in far less time than decoding it would take."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from ..progress import report
from .container import (
    format_name,
    is_broadcast,
    nominal_interval,
    open_video,
    packets,
    stated_seconds,
    video_streams,
)
from .decoder import Decoder
from .limits import VideoLimits
from .timeline import display_times

PROBED_FRAMES = 20  # the most that FFmpeg decodes of a stream while it opens a file
PROBED_BYTES = 5_000_000  # and the most that it reads
SCREENED_BYTES = 256 * 2**20  # the rest of a large file is checked as it is decoded
PACKETS_PER_CHECK = 256  # a check costs more than reading a tiny packet
FULL_SIZE_STREAMS = 4  # a panorama has two, and a broadcast has several smaller ones
FORMATS_WITH_A_STREAM_LIST = {"mov", "matroska", "avi"}


def screen(path: Path, name: str, limits: VideoLimits) -> None:
    """Check what a file claims, then what its packets hold, as the claim may be absent or false.

    Raises:
        VideoError: The file is past a limit, or cannot be opened.
    """
    with open_video(path, name, limits, may_decode=False) as (container, decoder):
        stated = None if is_broadcast(container) else stated_seconds(container)  # only a guess
        limits.check(name, seconds=stated or 0, frames=decoder.stream.frames)
        if limits.max_pixels is not None:
            _check_first_frames(container, name, limits)
    if limits.max_seconds is not None or limits.max_frames is not None:
        with open_video(path, name, limits) as (container, decoder):
            _check_packets(container, decoder.stream, name, limits)


def _check_first_frames(container: InputContainer, name: str, limits: VideoLimits) -> None:
    """Try the frames that an ordinary opening decodes. It caps only streams listed in a header."""
    streams = [stream for stream in video_streams(container) if stream.codec_context]
    decoders = {stream.index: Decoder(stream, name, limits) for stream in streams}
    _check_total_area(streams, name, limits)
    if format_name(container) in FORMATS_WITH_A_STREAM_LIST:
        return

    for decoder in decoders.values():
        decoder.decode_one_at_a_time()  # frame threads would hold back a refusal
    frames_decoded: Counter[int] = Counter()
    bytes_read = 0
    for packet in packets(container):
        report("Checking", 0, None)
        bytes_read += packet.size
        index = packet.stream_index
        if index in decoders:
            frames_decoded[index] += len(decoders[index].decode(packet) or [])
            _check_total_area(streams, name, limits)
            if frames_decoded[index] > PROBED_FRAMES:
                del decoders[index]
        if not decoders or bytes_read > PROBED_BYTES:
            break


def _check_total_area(streams: list[VideoStream], name: str, limits: VideoLimits) -> None:
    area = sum(stream.codec_context.width * stream.codec_context.height for stream in streams)
    limits.check(name, size=(area // FULL_SIZE_STREAMS, 1))


def _check_packets(
    container: InputContainer, stream: VideoStream, name: str, limits: VideoLimits
) -> None:
    """Count and time the stream's packets, without decoding them."""
    clock: list[float] = []

    def check_seconds() -> None:
        times = display_times(np.array(clock or [0.0]), is_broadcast=is_broadcast(container))
        limits.check(name, seconds=times[-1])

    for count, seconds in enumerate(_packet_clock(container, stream), 1):
        clock.append(seconds)
        if count % PACKETS_PER_CHECK == 0:
            limits.check(name, frames=count)
            report("Checking", count, stream.frames or None)
            if count.bit_count() == 1:  # at each doubling, which keeps the sorting cheap
                check_seconds()
    limits.check(name, frames=len(clock))
    check_seconds()


def _packet_clock(container: InputContainer, stream: VideoStream) -> Iterator[float]:
    """Yield the decoding time of each of the stream's packets in the first `SCREENED_BYTES`."""
    tick = float(stream.time_base or 0)
    interval = nominal_interval(stream)
    seconds = None
    bytes_read = 0
    for packet in packets(container):
        bytes_read += packet.size
        if bytes_read > SCREENED_BYTES:
            return
        if packet.stream_index != stream.index:
            continue
        if packet.dts is not None:
            seconds = packet.dts * tick
        elif seconds is not None:
            seconds += interval
        else:
            seconds = (packet.pts or 0) * tick
        yield seconds
