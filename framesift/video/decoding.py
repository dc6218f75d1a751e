"""Decoding a stream from its start, noting all that later seeks and times rely on."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream

from ..progress import report
from .decoder import THREADS, Decoder
from .timeline import (
    MOST_REORDERED_FRAMES,
    USUAL_INTERVAL_SECONDS,
    Timeline,
    display_times,
    usual_interval,
)

# These state their length, so a file that holds less was cut off. A broadcast may stop anywhere.
FORMATS_WITH_A_LENGTH = {"mov", "matroska", "avi", "asf", "flv", "mxf"}
LENGTH_TOLERANCE_SECONDS = 0.5
MOST_IN_HAND = THREADS + MOST_REORDERED_FRAMES  # packets that a decoder has yet to give back
CLOCK_MAY_RESTART = 0x200  # FFmpeg's AVFMT_TS_DISCONT
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


@dataclass
class Log:
    """What one pass through a file met."""

    pts: list[int | None] = field(default_factory=list)
    clock: list[float] = field(default_factory=list)
    keyframes: list[int] = field(default_factory=list)
    damaged: set[int] = field(default_factory=set)
    last_frame_seconds: float = 0.0
    data_end_seconds: float = 0.0
    last_packet_is_partial: bool = False
    last_packets_clock: deque[float] = field(default_factory=lambda: deque(maxlen=MOST_IN_HAND))

    def allows_seeking(self) -> bool:
        """Say whether a timestamp names one frame, which decodes the same after a seek."""
        known = [pts for pts in self.pts if pts is not None]
        ascending = all(a < b for a, b in pairwise(known))
        return ascending and len(known) == len(self.pts) and not self.damaged

    def lacks_last_frames(self) -> bool:
        """Say whether a packet went in that is due after every frame that came out."""
        shown = np.array(self.clock[-MOST_IN_HAND:])
        second_field = shown.max(initial=-np.inf) + 0.75 * usual_interval(shown)  # is no new frame
        return any(due > second_field for due in self.last_packets_clock)

    def timeline(self, container: InputContainer) -> Timeline:
        times = display_times(np.array(self.clock), is_broadcast=is_broadcast(container))
        duration, stated = times[-1] + self.last_frame_seconds, stated_seconds(container) or 0
        if self.last_frame_seconds > 2 * usual_interval(times) and stated > times[-1]:
            duration = min(duration, stated)  # among B-frames, it may get another frame's pause
        damaged = sorted({float(times[min(index, len(times) - 1)]) for index in self.damaged})
        return Timeline(times, round(float(duration), 6), tuple(damaged))

    def ended_early(self, container: InputContainer) -> bool:
        kind = container.format.name.partition(",")[0]
        if kind not in FORMATS_WITH_A_LENGTH:
            return False
        if self.last_packet_is_partial:
            return True
        size = container.size or 0
        if kind == "mov":  # its index says exactly where its data is; edits blur its duration
            indexes = [stream.index_entries for stream in container.streams.video]
            return any(i[-1].pos + i[-1].size > size for i in indexes if len(i))
        if kind == "asf":  # FFmpeg withholds the duration of one that was cut off
            return _stated_asf_bytes(Path(container.name)) > size
        stated = stated_seconds(container) or 0
        slack = max(LENGTH_TOLERANCE_SECONDS, 2 * usual_interval(np.array(self.clock)))
        return self.data_end_seconds < stated - slack


def is_broadcast(container: InputContainer) -> bool:
    return bool(container.format.flags & CLOCK_MAY_RESTART)


def nominal_interval(stream: VideoStream) -> float:
    return float(1 / stream.guessed_rate) if stream.guessed_rate else USUAL_INTERVAL_SECONDS


def stated_seconds(container: InputContainer) -> float | None:
    return container.duration / av.time_base if container.duration else None


def _stated_asf_bytes(path: Path) -> int:
    with path.open("rb") as file:
        properties = file.read(2**16).partition(ASF_FILE_PROPERTIES)[2]
    return int.from_bytes(properties[24:32], "little")  # after their own size and the file's id


def decode_all(container: InputContainer, decoder: Decoder, log: Log) -> Iterator[av.VideoFrame]:
    """Yield every frame that `log` lacks, in display order, riding through damage like a player."""
    to_pass = len(log.pts)
    tick, nominal = float(decoder.stream.time_base or 0), nominal_interval(decoder.stream)
    for packet in _logged_packets(container, decoder.stream, log):
        frames = decoder.decode(packet)
        if frames is None and not to_pass:
            log.damaged.add(len(log.pts))
        for frame in frames or []:
            if to_pass:
                to_pass -= 1
                report("Reading past damage", len(log.pts) - to_pass, len(log.pts))
                continue
            if frame.is_corrupt:
                log.damaged.add(len(log.pts))
            if frame.key_frame and frame.pict_type == PictureType.I:
                log.keyframes.append(len(log.pts))
            if frame.pts is not None:
                log.clock.append(frame.pts * tick)
            else:  # a raw stream has only a frame rate
                log.clock.append(log.clock[-1] + log.last_frame_seconds if log.clock else 0.0)
            log.pts.append(frame.pts)
            log.last_frame_seconds = max(frame.duration or 0, 0) * tick or nominal
            yield frame


def packets(container: InputContainer) -> Iterator["av.Packet[Any]"]:
    """Yield the packets of all streams."""
    with suppress(IndexError):  # PyAV's, at the very end, if a stream appeared after the header
        yield from (packet for packet in container.demux() if packet.size)


def _logged_packets(
    container: InputContainer, stream: VideoStream, log: Log
) -> Iterator["av.Packet[Any] | None"]:
    """Yield the stream's packets, then None to drain the decoder."""
    for packet in packets(container):  # all streams, as the sound may outlast the picture
        if (start := packet.pts or packet.dts) is not None:
            end = (start + (packet.duration or 0)) * float(packet.time_base)
            log.data_end_seconds = max(log.data_end_seconds, end)
        log.last_packet_is_partial = packet.is_corrupt
        if packet.stream_index == stream.index:
            if packet.is_corrupt:
                log.damaged.add(len(log.pts))
            if start is not None and not packet.is_discard:
                log.last_packets_clock.append(start * float(packet.time_base))
            yield packet
    yield None
