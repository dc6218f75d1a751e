"""What is kept from a pass through a file, so that its frames can be found again."""

from dataclasses import dataclass

from .geometry import Geometry
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class SeekTable:
    """Each frame's timestamp in the stream's ticks, its geometry, and which are keyframes."""

    pts: list[int]
    geometries: list[Geometry]
    keyframes: list[int]


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """Each frame's true time and its `pts_seconds`, with a table if the file allows seeking."""

    timeline: Timeline
    clock: list[float]
    seek_table: SeekTable | None = None
