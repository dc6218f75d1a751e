"""Refusing a file that is past a limit, in far less time than decoding it would take."""

from collections import Counter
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
from .limits import Limits
from .timeline import display_times

PROBED_FRAMES = 20  # the most that FFmpeg decodes of a stream while it opens a file
PROBED_BYTES = 5_000_000  # and the most that it reads
SCREENED_BYTES = 256 * 2**20  # the rest of a large file is checked as it is decoded
PACKETS_A_CHECK = 256  # a check costs more than reading a tiny packet
FULL_SIZE_STREAMS = 4  # a panorama has two, and a broadcast has several smaller ones
FORMATS_WITH_A_STREAM_LIST = {"mov", "matroska", "avi"}


def screen(path: Path, name: str, limits: Limits) -> None:
    """Check what a file claims, then what its packets hold, as the claim may be absent or false."""
    with open_video(path, name, limits, may_decode=False) as (container, decoder):
        stated = None if is_broadcast(container) else stated_seconds(container)  # only a guess
        limits.check(name, seconds=stated or 0, frames=decoder.stream.frames)
        if limits.max_pixels is not None:
            _check_first_frames(container, name, limits)
    if limits.max_seconds is not None or limits.max_frames is not None:
        with open_video(path, name, limits) as (container, decoder):
            _check_packets(container, decoder.stream, name, limits)


def _check_first_frames(container: InputContainer, name: str, limits: Limits) -> None:
    """Try the frames that an ordinary opening decodes. It caps only streams listed in a header."""
    streams = [stream for stream in video_streams(container) if stream.codec_context]
    decoders = {stream.index: Decoder(stream, name, limits) for stream in streams}

    def check_together() -> None:
        area = sum(stream.codec_context.width * stream.codec_context.height for stream in streams)
        limits.check(name, size=(area // FULL_SIZE_STREAMS, 1))

    check_together()
    if format_name(container) in FORMATS_WITH_A_STREAM_LIST:
        return
    for decoder in decoders.values():
        decoder.decode_one_at_a_time()  # frame threads would hold back a refusal
    decoded: Counter[int] = Counter()
    read_bytes = 0
    for packet in packets(container):
        report("Checking", 0, None)
        read_bytes += packet.size
        if packet.stream_index in decoders:
            decoded[packet.stream_index] += len(decoders[packet.stream_index].decode(packet) or [])
            check_together()
            if decoded[packet.stream_index] > PROBED_FRAMES:
                del decoders[packet.stream_index]
        if not decoders or read_bytes > PROBED_BYTES:
            break


def _check_packets(
    container: InputContainer, stream: VideoStream, name: str, limits: Limits
) -> None:
    tick, interval = float(stream.time_base or 0), nominal_interval(stream)
    clock: list[float] = []

    def check_seconds() -> None:
        times = display_times(np.array(clock or [0.0]), is_broadcast=is_broadcast(container))
        limits.check(name, seconds=times[-1])

    read_bytes, index = 0, stream.index
    for packet in packets(container):
        if (read_bytes := read_bytes + packet.size) > SCREENED_BYTES:
            break
        if packet.stream_index != index:
            continue
        if (dts := packet.dts) is not None:
            clock.append(dts * tick)
        else:
            clock.append(clock[-1] + interval if clock else (packet.pts or 0) * tick)
        if not (count := len(clock)) % PACKETS_A_CHECK:
            limits.check(name, frames=count)
            report("Checking", count, stream.frames or None)
            if count.bit_count() == 1:  # at each doubling, which keeps the sorting cheap
                check_seconds()
    limits.check(name, frames=len(clock))
    check_seconds()
