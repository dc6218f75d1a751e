"""Turning a decoded frame into the picture that a player shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import Interpolation, VideoReformatter

from ..errors import VideoError
from .hdr import HDR_TRANSFERS, for_ordinary_screen
from .pixels import Pixels, Size
from .sketch import Sketch, colour_size, shrink

BYTE_PLANES = {f"yuv{scale}{layout}p" for scale in ("", "j") for layout in (420, 422, 444)}
SMALL_PIXELS = 256 * 256  # threads only slow the making of a picture this small


@dataclass(frozen=True)
class Orientation:
    """The turns and flips of a display matrix: transpose first, then flip."""

    transposed: bool = False
    x_step: int = 1
    y_step: int = 1

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        # frame.rotation would report a mirror image as a half turn.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)  # x' = ax + cy, y' = bx + dy
        x_scale, y_scale = (c, b) if transposed else (a, d)
        return cls(transposed, -1 if x_scale < 0 else 1, -1 if y_scale < 0 else 1)

    def turn_size(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transposed else size

    def turn(self, pixels: Pixels) -> Pixels:
        turned = pixels.swapaxes(0, 1) if self.transposed else pixels
        return np.ascontiguousarray(turned[:: self.y_step, :: self.x_step])


class Renderer:
    """Renders one stream's frames. Reusing its scaler is much of a scan's speed."""

    def __init__(self, name: str, orientation: Orientation, pixel_aspect: Fraction | None) -> None:
        self._name, self._orientation = name, orientation
        self._pixel_aspect = float(pixel_aspect or 1)
        self._scaler = VideoReformatter()

    def size(self, frame: av.VideoFrame) -> Size:
        width = max(1, round(frame.width * self._pixel_aspect))
        return self._orientation.turn_size((width, frame.height))

    def shows_as_stored(self, frame: av.VideoFrame) -> bool:
        """Say whether a frame needs no turning and no mapping of HDR."""
        return self._orientation == Orientation() and frame.color_trc not in HDR_TRANSFERS

    def pixels(self, frame: av.VideoFrame, size: Size) -> Pixels:
        with self._converting():
            return for_ordinary_screen(
                self._rgb(frame, size), frame.color_trc, frame.color_primaries
            )

    def sketch(self, frame: av.VideoFrame, size: Size) -> Sketch:
        """Shrink the planes with OpenCV, which is quicker than FFmpeg, and convert what is left.

        HDR is left unmapped: change shows as well without.
        """
        if frame.format.name not in BYTE_PLANES:
            return Sketch.of(self._rgb(frame, size))
        stored_size = self._orientation.turn_size(size)
        luma, *chroma = map(_plane_pixels, frame.planes)
        luma = shrink(luma, stored_size)
        layout = "yuvj444p" if frame.format.name.startswith("yuvj") else "yuv444p"
        small = av.VideoFrame(*colour_size(stored_size), layout)
        small.colorspace, small.color_range = frame.colorspace, frame.color_range
        for plane, source in zip(small.planes, (luma, *chroma), strict=True):
            _plane_pixels(plane)[:] = shrink(source, (plane.width, plane.height))
        return Sketch(self._orientation.turn(luma), self._rgb(small, colour_size(size)))

    def _rgb(self, frame: av.VideoFrame, size: Size) -> Pixels:
        width, height = self._orientation.turn_size(size)
        with self._converting():
            rgb = self._scaler.reformat(
                frame,
                width,
                height,
                "rgb24",
                interpolation=Interpolation.AREA if width < frame.width else Interpolation.BICUBIC,
                threads=1 if width * height <= SMALL_PIXELS else 0,
            )
        return self._orientation.turn(np.asarray(rgb.to_ndarray(), np.uint8))

    @contextmanager
    def _converting(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise VideoError(f"{self._name}: its colour format is not supported") from error


def _plane_pixels(plane: VideoPlane) -> Pixels:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
    return rows[:, : plane.width]


@dataclass(frozen=True, slots=True)
class DecodedFrame:
    """A `Frame` from a file."""

    raw: av.VideoFrame
    renderer: Renderer
    clock_seconds: float

    @property
    def size(self) -> Size:
        return self.renderer.size(self.raw)

    @property
    def is_shown_as_stored(self) -> bool:
        return self.renderer.shows_as_stored(self.raw)

    def pixels(self, size: Size | None = None) -> Pixels:
        return self.renderer.pixels(self.raw, size or self.size)

    def sketch(self, size: Size) -> Sketch:
        return self.renderer.sketch(self.raw, size)
