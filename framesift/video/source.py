"""What the rest of framesift asks of a video, whether it is a file or frames in memory."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Protocol

from .pixels import Pixels, Size
from .sketch import Sketch
from .timeline import Timeline


@dataclass(frozen=True)
class Header:
    """What is known without reading a video through.

    Attributes:
        size: The first frame's, as a player shows it.
        seconds: The duration that the file claims, if any. The true one is in `Timeline`.
        frames: The number that it claims, or an estimate, if there is either.
        container: FFmpeg's name for it, as with `codec` and `pixel_format`. Frames in memory have
            none of the three.
    """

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
    def pts_seconds(self) -> float:
        """Its raw timestamp: good for estimating a frame rate. True times are in `Timeline`."""

    def pixels(self, size: Size | None = None) -> Pixels:
        """Return the whole picture, upright, stretched to `size` if that is given."""

    def sketch(self, size: Size) -> Sketch:
        """Return a rough copy of the whole picture, upright, far sooner than `pixels` can."""


class Source(Protocol):
    """A video's frames and times."""

    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def header(self) -> Header:
        """What is known from its start alone."""

    @property
    def timeline(self) -> Timeline:
        """Every frame's true time. Reads the video through, unless `frames` already has."""

    def frames(self) -> Generator[Frame]:
        """Yield every frame in display order."""

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        """Yield the frames with these numbers, which must ascend."""
