"""A file's frames and times from its packets, where those leave no doubt of them.

In such a file a frame is a packet, however the file is read. So a frame has the same number
whether or not the others were decoded. Any doubt leaves the file to be read through.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from ..progress import report
from .bitstream import PacketTest, plain_frame_test
from .container import format_name, nominal_interval, packets
from .decoder import Decoder, Packet
from .decoding import DecodeLog
from .geometry import Geometry, GeometryTracker
from .index import FrameIndex
from .picture import DecodedFrame
from .truncation import is_truncated

FORMATS_WITH_TRUE_TIMESTAMPS = {"mov", "matroska"}
FARTHEST_REORDERING_FRAMES = 64  # a packet that is farther from its place has a wrong time
LAST_PACKETS = 32  # of all streams; enough to tell where the data ends
PACKETS_PER_REPORT = 256


class _Entry(NamedTuple):
    """A packet of the video, without its data."""

    pts: int
    duration: int
    is_keyframe: bool
    is_shown: bool  # an edit list may hide those at either end


class _DoubtError(Exception):
    """Only decoding can tell what frames the file holds."""


def index_packets(container: InputContainer, decoder: Decoder) -> FrameIndex | None:
    """Return the index of a newly opened file, or None if its packets do not prove it.

    Only its first frame is decoded.
    """
    is_plain = plain_frame_test(decoder.context)
    if is_plain is None or format_name(container) not in FORMATS_WITH_TRUE_TIMESTAMPS:
        return None
    decoder.decode_one_at_a_time()
    try:
        return _PacketSurvey(container, decoder, is_plain).to_index()
    except (_DoubtError, av.FFmpegError):
        return None


class _PacketSurvey:
    """One pass through a file's packets."""

    def __init__(self, container: InputContainer, decoder: Decoder, is_plain: PacketTest) -> None:
        self._container = container
        self._decoder = decoder
        self._is_plain = is_plain
        self._tracker = GeometryTracker(decoder)
        self._first_pts: int | None = None  # of the first frame that the decoder gives
        self._geometry = Geometry()
        self._last_packets: deque[Packet] = deque(maxlen=LAST_PACKETS)

    def to_index(self) -> FrameIndex:
        entries = list(self._entries())
        self._check_order(entries)
        log = self._as_if_decoded(sorted(entry for entry in entries if entry.is_shown))
        if log.pts[:1] != [self._first_pts]:
            raise _DoubtError  # it starts with frames that need others, which were cut off
        if is_truncated(self._container, self._decoder.stream, log):
            raise _DoubtError
        return log.to_index(self._container)

    def _entries(self) -> Iterator[_Entry]:
        stream = self._decoder.stream
        latest_pts = -np.inf
        count = 0
        for packet in packets(self._container):
            self._last_packets.append(packet)
            if packet.stream_index != stream.index:
                continue
            pts = packet.pts
            if pts is None or packet.is_corrupt or packet.has_sidedata("new_extradata"):
                raise _DoubtError
            if not self._is_plain(memoryview(packet), pts < latest_pts):
                raise _DoubtError
            if self._first_pts is None:
                self._look_for_first_frame(packet)
            yield _Entry(pts, packet.duration or 0, packet.is_keyframe, not packet.is_discard)
            latest_pts = max(latest_pts, pts)
            count += 1
            if count % PACKETS_PER_REPORT == 0:
                self._decoder.check_count(count)
                report("Indexing", count, stream.frames or None)

    def _look_for_first_frame(self, packet: Packet) -> None:
        frames = self._decoder.decode(packet)
        if frames is None:
            raise _DoubtError
        for frame in frames[:1]:
            if frame.is_corrupt or frame.interlaced_frame:  # each field may have its own packet
                raise _DoubtError
            self._first_pts = frame.pts
            self._geometry = self._tracker.geometry_of(frame)

    def _check_order(self, entries: list[_Entry]) -> None:
        """Require that timestamps name one frame each, and give the order of showing."""
        pts = np.array([entry.pts for entry in entries])
        order = np.argsort(pts)
        displacement = np.abs(order - np.arange(len(order))).max(initial=0)
        if (np.diff(pts[order]) == 0).any() or displacement > FARTHEST_REORDERING_FRAMES:
            raise _DoubtError
        if self._decoder.context.has_b_frames and not displacement:
            raise _DoubtError
        shown = np.flatnonzero([entries[place].is_shown for place in order])
        if (np.diff(shown) > 1).any():  # an edit list cuts out a part of the middle
            raise _DoubtError

    def _as_if_decoded(self, shown: list[_Entry]) -> DecodeLog:
        stream = self._decoder.stream
        tick = float(stream.time_base or 0)
        log = DecodeLog(
            pts=[entry.pts for entry in shown],
            clock=[entry.pts * tick for entry in shown],
            geometries=[self._geometry] * len(shown),
            keyframes=[number for number, entry in enumerate(shown) if entry.is_keyframe],
        )
        for last in shown[-1:]:
            log.last_frame_seconds = max(last.duration, 0) * tick or nominal_interval(stream)
        for packet in self._last_packets:
            log.packets.add(packet, is_video=packet.stream_index == stream.index)
        return log


def one_frame_a_packet(
    first: DecodedFrame, frames: Iterable[DecodedFrame], index: FrameIndex, log: DecodeLog
) -> Generator[DecodedFrame, None, FrameIndex]:
    """Yield the index's frames after the first, then return it with the damage that was met.

    Where a packet gives no picture, the one before stays on screen, as it does in a player.

    Args:
        first: The decoder's first frame, which is known to be the index's.
        frames: All the others that it gives.
        index: From `index_packets`.
        log: What the decoder meets while it gives them.
    """
    number_at = {seconds: number for number, seconds in enumerate(index.clock)}
    damaged = set()
    on_screen = first
    due = 1  # the number of the next frame to yield

    def hold_until(stop: int) -> Iterator[DecodedFrame]:
        if due < stop:
            damaged.add(due)
            for seconds in index.clock[due:stop]:
                yield replace(on_screen, pts_seconds=seconds)

    for frame in frames:
        number = number_at.get(frame.pts_seconds, -1)
        if number < due:
            continue
        yield from hold_until(number)
        yield frame
        on_screen = frame
        due = number + 1
    yield from hold_until(len(index.clock))

    damaged.update(number_at.get(log.clock[min(n, log.frames - 1)], 0) for n in log.damaged)
    times = tuple(float(index.timeline.times[number]) for number in sorted(damaged))
    return replace(index, timeline=replace(index.timeline, damaged_times=times))
