"""Decoding a stream from its start, noting all that later seeks and times rely on."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream

from ..progress import report
from .container import format_name, is_broadcast, nominal_interval, packets, stated_seconds
from .decoder import THREADS, Decoder, Packet
from .geometry import Geometry, GeometryTracker
from .index import FrameIndex, SeekTable
from .timeline import MOST_REORDERED_FRAMES, Timeline, display_times, median_interval

MOST_PENDING_PACKETS = THREADS + MOST_REORDERED_FRAMES  # that a decoder has yet to give back
# FFmpeg makes up their timestamps by counting, and after a seek it gives them to the wrong frames.
FORMATS_WITHOUT_TIMESTAMPS = {"mjpeg", "mpjpeg", "jpeg_pipe"}
# Their frames are drawn on earlier ones, even some that FFmpeg calls keyframes.
ANIMATION_FORMATS = {"apng", "gif"}


@dataclass
class PacketLog:
    """What the packets of one pass through a file were like. Times are the file's own."""

    data_end_seconds: float = 0.0  # in any stream, as the sound may outlast the picture
    last_is_partial: bool = False
    last_of_video: "Packet | None" = None
    latest_clock: deque[float] = field(default_factory=lambda: deque(maxlen=MOST_PENDING_PACKETS))
    steps_back: int = 0
    hides_frames: bool = False  # by an edit list

    def add(self, packet: Packet, *, is_video: bool) -> None:
        self.last_is_partial = packet.is_corrupt
        if is_video:
            self.last_of_video = packet
            self.hides_frames |= packet.is_discard
        start = packet.pts or packet.dts
        if start is None:
            return
        tick = float(packet.time_base)
        self.data_end_seconds = max(self.data_end_seconds, (start + (packet.duration or 0)) * tick)
        if is_video and not packet.is_discard:
            if self.latest_clock and start * tick < self.latest_clock[-1]:
                self.steps_back += 1
            self.latest_clock.append(start * tick)


@dataclass
class DecodeLog:
    """What one pass through a file met. Frames are known by their numbers in display order."""

    pts: list[int | None] = field(default_factory=list)
    clock: list[float] = field(default_factory=list)
    geometries: list[Geometry] = field(default_factory=list)
    keyframes: list[int] = field(default_factory=list)
    damaged: set[int] = field(default_factory=set)
    last_frame_seconds: float = 0.0
    packets: PacketLog = field(default_factory=PacketLog)

    @property
    def frames(self) -> int:
        return len(self.pts)

    def add(self, frame: av.VideoFrame, geometry: Geometry, tick: float, interval: float) -> None:
        """Note the next frame. `tick` is the stream's unit of time, `interval` its usual step."""
        if frame.is_corrupt:
            self.note_damage()
        if frame.key_frame and frame.pict_type == PictureType.I:
            self.keyframes.append(self.frames)
        if frame.pts is not None:
            self.clock.append(frame.pts * tick)
        elif self.clock:  # a raw stream has only a frame rate
            self.clock.append(self.clock[-1] + self.last_frame_seconds)
        else:
            self.clock.append(0.0)
        self.pts.append(frame.pts)
        self.geometries.append(geometry)
        self.last_frame_seconds = max(frame.duration or 0, 0) * tick or interval

    def note_damage(self) -> None:
        self.damaged.add(self.frames)

    def lacks_last_frames(self) -> bool:
        """Say whether a packet went in that is due after every frame that came out."""
        shown = np.array(self.clock[-MOST_PENDING_PACKETS:])
        # The second field of an interlaced frame is half an interval later, and is no new frame.
        last_shown = shown.max(initial=-np.inf) + 0.75 * median_interval(shown)
        return any(due > last_shown for due in self.packets.latest_clock)

    def to_index(self, container: InputContainer) -> FrameIndex:
        return FrameIndex(self._timeline(container), self.clock, self._seek_table(container))

    def _timeline(self, container: InputContainer) -> Timeline:
        clock = np.array(self.clock)
        # A clock that restarts steps back in the packets too. A shuffle shows only in the frames.
        is_shuffled = np.count_nonzero(np.diff(clock) < 0) > self.packets.steps_back
        times = display_times(
            clock, is_broadcast=is_broadcast(container), is_shuffled=bool(is_shuffled)
        )
        duration = times[-1] + self.last_frame_seconds
        stated = stated_seconds(container) or 0
        if self.last_frame_seconds > 2 * median_interval(times) and stated > times[-1]:
            duration = min(duration, stated)  # among B-frames, it may get another frame's pause
        damaged = sorted({float(times[min(index, len(times) - 1)]) for index in self.damaged})
        return Timeline(times, round(float(duration), 6), tuple(damaged))

    def _seek_table(self, container: InputContainer) -> SeekTable | None:
        """Return one only if a timestamp names one frame, which decodes the same after a seek."""
        if self.damaged or format_name(container) in FORMATS_WITHOUT_TIMESTAMPS | ANIMATION_FORMATS:
            return None
        known = [pts for pts in self.pts if pts is not None]
        if len(known) < self.frames or any(a >= b for a, b in pairwise(known)):
            return None
        return SeekTable(known, self.geometries, self.keyframes)


def decode_all(
    container: InputContainer, decoder: Decoder, log: DecodeLog
) -> Iterator[av.VideoFrame]:
    """Log and yield each frame that `log` lacks, in display order, riding through any damage."""
    tick = float(decoder.stream.time_base or 0)
    interval = nominal_interval(decoder.stream)
    tracker = GeometryTracker(decoder)
    decoded = 0
    for packet in _logged_packets(container, decoder.stream, log):
        frames = decoder.decode(packet)
        if frames is None and decoded == log.frames:
            log.note_damage()
        for frame in frames or []:
            geometry = tracker.geometry_of(frame)
            decoded += 1
            if decoded <= log.frames:
                report("Reading past damage", decoded, log.frames)
            else:
                log.add(frame, geometry, tick, interval)
                yield frame


def _logged_packets(
    container: InputContainer, stream: VideoStream, log: DecodeLog
) -> Iterator["Packet | None"]:
    """Yield the stream's packets, then None to drain the decoder."""
    log.packets = PacketLog()
    for packet in packets(container):
        is_video = packet.stream_index == stream.index
        log.packets.add(packet, is_video=is_video)
        if is_video:
            if packet.is_corrupt:
                log.note_damage()
            yield packet
    yield None
