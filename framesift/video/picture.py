"""Turning a decoded frame into the picture that a player shows."""

from dataclasses import dataclass
from typing import Any

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import DTypeLike, NDArray
from PIL import Image

from ..errors import VideoError
from .crop import NO_CROP, Crop, Cropper
from .downscaling import Downscaled, colour_size, shrink
from .geometry import UPRIGHT, Geometry, Orientation
from .hdr import HDR_TRANSFERS, tone_map
from .pixels import Pixels, Size
from .transparency import may_be_transparent, on_backdrop

LAYOUTS = (420, 422, 444)
PLANAR_BITS = {  # of each sample, in the formats that have a plane for each of Y, U and V
    **{f"yuv{scale}{layout}p": 8 for scale in ("", "j") for layout in LAYOUTS},
    **{f"yuv{layout}p{bits}le": bits for bits in (10, 12) for layout in LAYOUTS},
}
SMALL_PIXELS = 256 * 256  # threads only slow the making of a picture this small

# The numbers of YUV matrices in a frame's tag. PyAV's Colorspace has the scaler's, which differ.
MATRIX_BT709, MATRIX_UNSPECIFIED, MATRIX_BT2020 = 1, 2, 9
HD_LONG_SIDE = 1280
SD_SHORT_SIDE = 576


class Renderer:
    """Renders one stream's frames. Reusing its scaler is much of a scan's speed.

    Args:
        name: What messages call the file.
        crop: What to cut from every frame.
        alpha_may_be_padding: Whether a frame that is wholly clear is in truth opaque.
    """

    def __init__(
        self, name: str, crop: Crop = NO_CROP, *, alpha_may_be_padding: bool = False
    ) -> None:
        self._name = name
        self._alpha_may_be_padding = alpha_may_be_padding
        self._crop = crop
        self._cropper = Cropper(crop)
        self._scaler = VideoReformatter()
        self._rgba_scaler = VideoReformatter()

    def copy(self) -> "Renderer":
        """Return one with scalers of its own, as two threads must not use the same."""
        return Renderer(self._name, self._crop, alpha_may_be_padding=self._alpha_may_be_padding)

    def wrap(self, raw: av.VideoFrame, geometry: Geometry, pts_seconds: float) -> "DecodedFrame":
        """Make a `Frame` of what a decoder gave. No pixel is touched until one is asked for."""
        if raw.colorspace == MATRIX_UNSPECIFIED:
            raw.colorspace = _assumed_matrix(raw)
        return DecodedFrame(self._cropper.apply(raw), geometry, pts_seconds, self)

    def pixels(self, frame: av.VideoFrame, orientation: Orientation, size: Size) -> Pixels:
        opaque = self._opaque(frame)
        if frame.color_trc not in HDR_TRANSFERS:
            return self._rgb(opaque, orientation, size)
        signal = self._scale(opaque, orientation.turn_size(size), "rgb48le")
        return orientation.turn(tone_map(signal, frame.color_trc, frame.color_primaries))

    def downscale(self, frame: av.VideoFrame, orientation: Orientation, size: Size) -> Downscaled:
        """Shrink the planes with OpenCV, which is quicker than FFmpeg, and convert what is left.

        HDR is not tone-mapped: change shows as well without.
        """
        pixel_format = frame.format.name
        bits = PLANAR_BITS.get(pixel_format)
        if bits is None:
            return Downscaled.of(self._rgb(self._opaque(frame), orientation, size))
        stored_size = orientation.turn_size(size)
        small_size = colour_size(stored_size)
        luma_plane, *chroma_planes = frame.planes
        luma = _shrunk_plane(luma_plane, bits, stored_size)
        chroma = [_shrunk_plane(plane, bits, small_size) for plane in chroma_planes]
        layout = "yuvj444p" if pixel_format.startswith("yuvj") else "yuv444p"
        small = av.VideoFrame(*small_size, layout)
        small.colorspace = frame.colorspace
        small.color_range = frame.color_range
        for plane, source in zip(small.planes, (luma, *chroma), strict=True):
            _plane_pixels(plane)[:] = shrink(source, small_size)
        return Downscaled(orientation.turn(luma), self._rgb(small, orientation, colour_size(size)))

    def _opaque(self, frame: av.VideoFrame) -> av.VideoFrame:
        """Add the backdrop at full size. Shrinking first would mix in the hidden colours."""
        if not may_be_transparent(frame.format.name):
            return frame
        rgba = self._convert(self._rgba_scaler, frame, format="rgba")
        alpha = rgba[..., 3]
        if alpha.min() == 255 or (self._alpha_may_be_padding and not alpha.any()):
            return frame
        return av.VideoFrame.from_ndarray(np.asarray(on_backdrop(Image.fromarray(rgba))), "rgb24")

    def _rgb(self, frame: av.VideoFrame, orientation: Orientation, size: Size) -> Pixels:
        return orientation.turn(self._scale(frame, orientation.turn_size(size), "rgb24"))

    def _scale(self, frame: av.VideoFrame, size: Size, pixel_format: str) -> NDArray[Any]:
        width, height = size
        return self._convert(
            self._scaler,
            frame,
            width=width,
            height=height,
            format=pixel_format,
            interpolation=Interpolation.AREA if width < frame.width else Interpolation.BICUBIC,
            threads=1 if width * height <= SMALL_PIXELS else 0,
        )

    def _convert(
        self, scaler: VideoReformatter, frame: av.VideoFrame, **options: Any
    ) -> NDArray[Any]:
        try:
            return scaler.reformat(frame, **options).to_ndarray()
        except av.FFmpegError as error:
            raise VideoError(f"{self._name}: its colour format is not supported") from error


@dataclass(frozen=True, slots=True)
class DecodedFrame:
    """A `Frame` from a file."""

    raw: av.VideoFrame
    geometry: Geometry
    pts_seconds: float
    renderer: Renderer

    @property
    def size(self) -> Size:
        return self.geometry.display_size((self.raw.width, self.raw.height))

    @property
    def is_shown_as_stored(self) -> bool:
        """Whether it needs no turning, no tone mapping and no backdrop."""
        return (
            self.geometry.orientation == UPRIGHT
            and self.raw.color_trc not in HDR_TRANSFERS
            and not may_be_transparent(self.raw.format.name)
        )

    def pixels(self, size: Size | None = None) -> Pixels:
        return self.renderer.pixels(self.raw, self.geometry.orientation, size or self.size)

    def downscale(self, size: Size) -> Downscaled:
        return self.renderer.downscale(self.raw, self.geometry.orientation, size)


def _assumed_matrix(frame: av.VideoFrame) -> int:
    """Guess an untagged frame's matrix as players do. FFmpeg would take BT.601 for any size."""
    if frame.format.is_rgb:
        return MATRIX_UNSPECIFIED
    if frame.color_trc in HDR_TRANSFERS:
        return MATRIX_BT2020
    short_side, long_side = sorted((frame.width, frame.height))
    is_hd = long_side >= HD_LONG_SIDE or short_side > SD_SHORT_SIDE
    return MATRIX_BT709 if is_hd else MATRIX_UNSPECIFIED


def _shrunk_plane(plane: VideoPlane, bits: int, size: Size) -> Pixels:
    """Shrink a plane, and only then bring it to 8 bits: the white of 10 bits, 940, becomes 235."""
    if bits == 8:
        return shrink(_plane_pixels(plane), size)
    deep = shrink(_plane_pixels(plane, "<u2"), size)
    return np.asarray(cv2.convertScaleAbs(deep, alpha=2 ** (8 - bits)), np.uint8)


def _plane_pixels(plane: VideoPlane, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    rows = np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)
    return rows[:, : plane.width]
