"""Telling from a packet's headers alone that it holds exactly one frame, and no surprise.

A surprise is whatever changes how later frames are decoded or shown, as a seek would miss it.
"""

from collections.abc import Callable, Iterator
from functools import partial

from av.video.codeccontext import VideoCodecContext

PacketTest = Callable[[memoryview, bool], bool]
"""Given a packet and whether it is due before an earlier one, says if it is one plain frame."""

# The types of NAL unit, from table 7-1 of each standard.
H264_SLICES = {1, 5}
H264_SEI = 6
H264_PARAMETER_SETS = {7, 8}
H264_HARMLESS = {9, 10, 11, 12}  # delimiters and filler
HEVC_SLICES = {*range(10), 19, 20, 21}  # not 16 to 18, which mark a splice that drops frames
HEVC_SEI = 39
HEVC_PARAMETER_SETS = {32, 33, 34}
HEVC_HARMLESS = {35, 38, 40, 62, 63}  # delimiters, filler, checksums and Dolby Vision
SEI_DISPLAY_ORIENTATION = 47

VP9_FRAME_MARKER = 0b10
VP9_SUPERFRAME_MARKER = 0b110


def plain_frame_test(context: VideoCodecContext) -> PacketTest | None:
    """Return the test for a stream in MP4 or Matroska, or None if its codec has none here."""
    setup = context.extradata or b""
    has_record = setup.startswith(b"\x01")  # an avcC or an hvcC
    if context.name == "h264" and has_record and len(setup) > 4:
        return partial(_is_plain_h264, setup, (setup[4] & 3) + 1)
    if context.name == "hevc" and has_record and len(setup) > 21:
        return partial(_is_plain_hevc, setup, (setup[21] & 3) + 1)
    if context.name == "vp9":
        return _is_plain_vp9
    return None


def _is_plain_h264(setup: bytes, length_bytes: int, packet: memoryview, is_reordered: bool) -> bool:
    pictures = 0
    for unit in _nal_units(packet, length_bytes):
        kind = unit[0] & 0x1F if unit else None
        if kind in H264_SLICES and len(unit) > 1:
            # The first slice of a picture starts with a 1. Its type follows: 010 or 00111 is B.
            pictures += unit[1] >> 7
            is_b_frame = unit[1] >> 4 == 0b1_010 or unit[1] >> 2 == 0b1_00111
            if is_b_frame and not is_reordered:
                return False  # the file's timestamps are those of decoding, not of showing
        elif kind == H264_SEI:
            if SEI_DISPLAY_ORIENTATION in _sei_types(unit[1:]):
                return False
        elif kind in H264_PARAMETER_SETS:
            if bytes(unit) not in setup:
                return False
        elif kind not in H264_HARMLESS:
            return False
    return pictures == 1


def _is_plain_hevc(setup: bytes, length_bytes: int, packet: memoryview, _: bool) -> bool:
    pictures = 0
    for unit in _nal_units(packet, length_bytes):
        kind = unit[0] >> 1 if len(unit) > 2 else None
        if kind in HEVC_SLICES:
            pictures += unit[2] >> 7  # first_slice_segment_in_pic_flag
        elif kind == HEVC_SEI:
            if SEI_DISPLAY_ORIENTATION in _sei_types(unit[2:]):
                return False
        elif kind in HEVC_PARAMETER_SETS:
            if bytes(unit) not in setup:
                return False
        elif kind not in HEVC_HARMLESS:
            return False
    return pictures == 1


def _nal_units(packet: memoryview, length_bytes: int) -> Iterator[memoryview]:
    """Yield the units, which each follow their length. One that does not fit is yielded empty."""
    end = 0
    while end < len(packet):
        start = end + length_bytes
        end = start + int.from_bytes(packet[end:start], "big")
        yield packet[start:end] if end <= len(packet) else packet[:0]


def _sei_types(unit: memoryview) -> Iterator[int]:
    """Yield the type of each message. A type and a size are sums: FF FF 05 is 515."""
    data = bytes(unit).replace(b"\0\0\3", b"\0\0")  # the 3 only keeps start codes out
    position = 0
    while position < len(data) - 1:  # the last byte marks the end
        kind, position = _sei_number(data, position)
        size, position = _sei_number(data, position)
        position += size
        yield kind


def _sei_number(data: bytes, position: int) -> tuple[int, int]:
    """Return the number at a position, and the position after it."""
    last = position
    while last < len(data) and data[last] == 0xFF:
        last += 1
    return sum(data[position : last + 1]), last + 1


def _is_plain_vp9(packet: memoryview, is_reordered: bool) -> bool:
    shown = 0
    for start in _vp9_frame_starts(packet):
        if start >= len(packet) or packet[start] >> 6 != VP9_FRAME_MARKER:
            return False
        # Two bits of marker and two of profile, with a spare one after profile 3. Then come
        # show_existing_frame, frame_type and show_frame.
        is_profile_3 = packet[start] >> 4 & 0b11 == 0b11
        flags = packet[start] if is_profile_3 else packet[start] >> 1
        shown += bool(flags & 0b101)
    return shown == 1 and not is_reordered


def _vp9_frame_starts(packet: memoryview) -> list[int]:
    """A superframe ends with the sizes of its frames, between two copies of a byte about them."""
    marker = packet[-1]
    frames = (marker & 0b111) + 1
    size_bytes = (marker >> 3 & 0b11) + 1
    index = packet[-(frames * size_bytes + 2) :]
    if marker >> 5 != VP9_SUPERFRAME_MARKER or index[0] != marker:
        return [0]
    starts = [0]
    for position in range(1, 1 + (frames - 1) * size_bytes, size_bytes):
        starts.append(starts[-1] + int.from_bytes(index[position:][:size_bytes], "little"))
    return starts
