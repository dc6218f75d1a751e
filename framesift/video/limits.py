"""The most work that a caller allows a video to be."""

from dataclasses import dataclass

from ..errors import VideoError
from .pixels import Size


@dataclass(frozen=True)
class VideoLimits:
    """The most that a video may hold. None is no limit.

    Attributes:
        max_seconds: Its duration.
        max_pixels: One frame's area.
        max_frames: Its number of frames.
    """

    max_seconds: float | None = None
    max_pixels: int | None = None
    max_frames: int | None = None

    def check(self, name: str, *, seconds: float = 0, frames: int = 0, size: Size = (0, 0)) -> None:
        """Raise a VideoError that names the limit, if one of these is past it."""
        if self.max_seconds is not None and seconds > self.max_seconds:
            limit = f"{self.max_seconds:,g} seconds"
            raise VideoError(f"{name}: it is longer than the limit of {limit}")
        if self.max_frames is not None and frames > self.max_frames:
            raise VideoError(f"{name}: it has more than the limit of {self.max_frames:,} frames")
        if self.max_pixels is not None and size[0] * size[1] > self.max_pixels:
            raise self.too_large(name)

    def too_large(self, name: str) -> VideoError:
        """Return the error for a frame that is past `max_pixels`."""
        limit = f"{self.max_pixels:,} pixels"
        return VideoError(f"{name}: its frames are larger than the limit of {limit}")


NO_LIMITS = VideoLimits()
