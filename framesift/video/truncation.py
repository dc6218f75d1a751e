"""Telling a file that holds less than it says it does.

A file that states no length is never truncated. A broadcast may stop anywhere, and what a recorder
wrote before it crashed is the best copy that there is.
"""

from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from .container import format_name, stated_seconds
from .decoding import DecodeLog
from .timeline import median_interval

LENGTH_TOLERANCE_SECONDS = 0.5
ZERO_TAIL_BYTES = 1024
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def is_truncated(container: InputContainer, stream: VideoStream, log: DecodeLog) -> bool:
    """Say whether a file, which has been read through into `log`, is short of its stated end."""
    path = Path(container.name)
    match format_name(container):
        case "mov" if _is_fragmented(path):
            # FFmpeg adds up the fragments that it finds, so only a greater length is the file's.
            return _ends_early(container, log, _last_indexed_seconds(container))
        case "mov":  # its index says exactly where its data is; edits blur its duration
            return _ends_badly(log) or _index_runs_past_the_end(container)
        case "asf":  # FFmpeg withholds the duration of one that was cut off
            is_cut_off = _stated_asf_bytes(path) > (container.size or 0)
            return is_cut_off or (_ends_in_zeros(path) and _ends_early(container, log))
        case "avi" if not stream.frames:  # a recorder writes the count last
            return False
        case "matroska" | "avi" | "flv" | "mxf" if stated_seconds(container):
            return _ends_badly(log) or _ends_early(container, log)
    return False


def _ends_badly(log: DecodeLog) -> bool:
    """Say whether the last packet is cut short, or is zeros that a download has yet to fill."""
    last = log.packets.last_of_video
    is_zeros = last is not None and not any(bytes(last))
    lost_frames = bool(log.damaged) or log.lacks_last_frames()  # uncompressed black is zeros too
    return log.packets.last_is_partial or (is_zeros and lost_frames)


def _ends_early(container: InputContainer, log: DecodeLog, indexed_seconds: float = 0) -> bool:
    end_seconds = max(log.packets.data_end_seconds, indexed_seconds)
    tolerance = max(LENGTH_TOLERANCE_SECONDS, 2 * median_interval(np.array(log.clock)))
    return end_seconds < (stated_seconds(container) or 0) - tolerance


def _index_runs_past_the_end(container: InputContainer) -> bool:
    indexes = [stream.index_entries for stream in container.streams.video]
    ends = [index[-1].pos + index[-1].size for index in indexes if len(index)]
    return max(ends, default=0) > (container.size or 0)


def _last_indexed_seconds(container: InputContainer) -> float:
    streams = [stream for stream in container.streams if len(stream.index_entries)]
    ends = [stream.index_entries[-1].timestamp * float(stream.time_base or 0) for stream in streams]
    return max(ends, default=0)


def _is_fragmented(path: Path) -> bool:
    """Say whether an MP4 file has a `moof` among its boxes, which each start with size and type."""
    with path.open("rb") as file:
        file_size = path.stat().st_size
        position = 0
        while position < file_size:
            file.seek(position)
            header = file.read(16)
            if header[4:8] == b"moof":
                return True
            size = int.from_bytes(header[:4], "big")
            if size == 1:  # a size of 64 bits follows the type
                size = int.from_bytes(header[8:], "big")
            if size < 8:  # 0 is a box that takes the rest of the file
                break
            position += size
    return False


def _ends_in_zeros(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - ZERO_TAIL_BYTES, 0))
        return not any(file.read())


def _stated_asf_bytes(path: Path) -> int:
    with path.open("rb") as file:
        properties = file.read(2**16).partition(ASF_FILE_PROPERTIES)[2]
    return int.from_bytes(properties[24:32], "little")  # after their own size and the file's id
