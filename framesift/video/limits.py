"""Refusing a video that is more work than its caller allows."""

from dataclasses import dataclass

from ..errors import VideoError
from .pixels import Size


@dataclass(frozen=True)
class Limits:
    """The most that a video may hold. `max_pixels` is one frame's area. None is no limit."""

    max_seconds: float | None = None
    max_pixels: int | None = None
    max_frames: int | None = None

    def check_length(self, name: str, seconds: float, frames: int) -> None:
        if self.max_seconds is not None and seconds > self.max_seconds:
            raise VideoError(
                f"{name}: it is longer than the limit of {self.max_seconds:,g} seconds"
            )
        if self.max_frames is not None and frames > self.max_frames:
            raise VideoError(f"{name}: it has more than the limit of {self.max_frames:,} frames")

    def check_size(self, name: str, size: Size) -> None:
        if self.max_pixels is not None and size[0] * size[1] > self.max_pixels:
            raise VideoError(
                f"{name}: its frames are larger than the limit of {self.max_pixels:,} pixels"
            )


NO_LIMITS = Limits()
