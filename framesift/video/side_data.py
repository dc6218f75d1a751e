"""What a container says about a whole stream: its crop, and its kind of Dolby Vision.

FFmpeg reads these from every container, but PyAV does not show them. It does copy them to a new
file. So FFmpeg writes the header of a Matroska file in memory, and they are read back from that.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import av
from av.video.stream import VideoStream

from .crop import NO_CROP, Crop

# The IDs of Matroska's elements.
PARENTS = {0x18538067, 0x1654AE6B, 0xAE, 0xE0, 0x41E4}  # from Segment to BlockAdditionMapping
CROP_LEFT, CROP_TOP, CROP_RIGHT, CROP_BOTTOM = 0x54CC, 0x54BB, 0x54DD, 0x54AA
DOLBY_VISION_RECORD = 0x41ED  # BlockAddIDExtraData, which FFmpeg writes for nothing else

PROFILES_WITH_OWN_COLOURS = {5, 10, 20}  # unless the record names a standard that they also follow


@dataclass(frozen=True)
class SideData:
    """A stream's crop, and whether its colours mean nothing without Dolby's own decoder."""

    crop: Crop = NO_CROP
    is_dolby_vision_only: bool = False

    @classmethod
    def of(cls, stream: VideoStream) -> "SideData":
        elements = dict(_elements(_matroska_header(stream)))
        sides = (CROP_LEFT, CROP_TOP, CROP_RIGHT, CROP_BOTTOM)
        crop = Crop(*(int.from_bytes(elements.get(side, b""), "big") for side in sides))
        record = elements.get(DOLBY_VISION_RECORD)
        return cls(crop, record is not None and _lacks_ordinary_base_layer(record))


def _lacks_ordinary_base_layer(record: bytes) -> bool:
    profile = record[2] >> 1
    compatible_standard = record[4] >> 4  # 0 is none, 1 is HDR10, 2 is SDR, 4 is HLG
    return profile in PROFILES_WITH_OWN_COLOURS and compatible_standard == 0


def _matroska_header(stream: VideoStream) -> bytes:
    header = io.BytesIO()
    try:
        with av.open(header, "w", format="matroska", options={"live": "1"}) as container:
            container.add_stream_from_template(stream, opaque=True)
            container.start_encoding()
    except (ValueError, av.FFmpegError):  # Matroska cannot hold this codec
        return b""
    return header.getvalue()


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the ID and content of each element, stepping into those in `PARENTS`."""
    file = io.BytesIO(data)
    while file.tell() < len(data):
        element, _ = _read_number(file)
        marked_size, marker = _read_number(file)
        if element not in PARENTS:
            yield element, file.read(marked_size - marker)


def _read_number(file: io.BytesIO) -> tuple[int, int]:
    """Return an EBML number, and the marker bit in it whose place tells its length.

    0x85 is one byte long, and has the marker 0x80. 0x4105 is two, and has the marker 0x4000.
    """
    first = file.read(1)
    length = 9 - first[0].bit_length()
    return int.from_bytes(first + file.read(length - 1), "big"), 1 << (7 * length)
