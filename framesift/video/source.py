"""What the rest of framesift asks of a video, whether it is a file or frames in memory."""

import math
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .timeline import Timeline

Pixels = NDArray[np.uint8]  # RGB, as (..., height, width, 3)
Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Header:
    """What is known without reading a video through. Its length is only the file's claim."""

    size: Size
    seconds: float | None
    frames: int | None
    container: str = ""
    codec: str = ""
    pixel_format: str = ""


class Frame(Protocol):
    """A decoded frame, which costs nothing more until its pixels are asked for."""

    @property
    def size(self) -> Size:
        """Its size as a player shows it."""

    @property
    def clock_seconds(self) -> float:
        """Its raw timestamp: good for estimating a frame rate. True times are in `Timeline`."""

    def pixels(self, size: Size | None = None) -> Pixels:
        """Return the whole picture, upright, stretched to `size` if that is given."""


class Source(Protocol):
    """A video's frames and times."""

    @property
    def name(self) -> str: ...

    @property
    def header(self) -> Header: ...

    @property
    def timeline(self) -> Timeline:
        """Every frame's true time. Reads the video through, unless `frames` already has."""

    def frames(self) -> Generator[Frame]:
        """Yield every frame in display order."""

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        """Yield the frames with these numbers, which must ascend."""


def fit_area(size: Size, max_pixels: int | None) -> Size:
    """Shrink a size to an area of at most `max_pixels`, keeping its shape."""
    width, height = size
    if max_pixels is None or width * height <= max_pixels:
        return size
    scale = math.sqrt(max_pixels / (width * height))
    return max(1, int(width * scale)), max(1, int(height * scale))
