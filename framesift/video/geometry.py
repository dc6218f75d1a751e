"""How a stored frame is stretched and turned for showing, which may change within a stream."""

from dataclasses import dataclass

import av
import numpy as np

from .decoder import Decoder
from .pixels import Pixels, Size


@dataclass(frozen=True)
class Orientation:
    """The turns and flips of a display matrix: transpose first, then flip."""

    transposed: bool = False
    x_step: int = 1
    y_step: int = 1

    @classmethod
    def stated_by(cls, frame: av.VideoFrame) -> "Orientation | None":
        # frame.rotation would report a mirror image as a half turn.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return None
        # The matrix maps (x, y) to (ax + cy, bx + dy). A quarter turn clockwise has b = 1 and
        # c = -1, so it is a transpose and then a flip of x.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(transposed=True, x_step=_sign(c), y_step=_sign(b))
        return cls(transposed=False, x_step=_sign(a), y_step=_sign(d))

    def turn_size(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transposed else size

    def turn(self, pixels: Pixels) -> Pixels:
        turned = pixels.swapaxes(0, 1) if self.transposed else pixels
        return np.ascontiguousarray(turned[:: self.y_step, :: self.x_step])


UPRIGHT = Orientation()


@dataclass(frozen=True)
class Geometry:
    """A frame's orientation, and the width of its pixels over their height."""

    orientation: Orientation = UPRIGHT
    pixel_aspect: float = 1.0

    def display_size(self, stored_size: Size) -> Size:
        width, height = stored_size
        return self.orientation.turn_size((max(1, round(width * self.pixel_aspect)), height))


class GeometryTracker:
    """Follows a stream's geometry. It must see every frame from the first, as it is decoded."""

    def __init__(self, decoder: Decoder) -> None:
        stream = decoder.stream
        self._context = decoder.context
        self._container_overrides_aspect = (
            stream.sample_aspect_ratio != self._context.sample_aspect_ratio
        )
        self._geometry = Geometry(UPRIGHT, float(stream.sample_aspect_ratio or 1))
        self._stored_size = (0, 0)

    def geometry_of(self, frame: av.VideoFrame) -> Geometry:
        geometry = Geometry(self._orientation(frame), self._pixel_aspect(frame))
        if geometry != self._geometry:  # or frames share one object, since each frame's is kept
            self._geometry = geometry
        self._stored_size = (frame.width, frame.height)
        return self._geometry

    def _orientation(self, frame: av.VideoFrame) -> Orientation:
        """A turn may be stated only once. FFmpeg never states its end, but a new size shows it."""
        stated = Orientation.stated_by(frame)
        if stated is not None:
            return stated
        if (frame.width, frame.height) == self._stored_size:
            return self._geometry.orientation
        return UPRIGHT

    def _pixel_aspect(self, frame: av.VideoFrame) -> float:
        """PyAV shows only the decoder's, which runs ahead. A new one starts with a keyframe."""
        if frame.key_frame and not self._container_overrides_aspect:
            return float(self._context.sample_aspect_ratio or self._geometry.pixel_aspect)
        return self._geometry.pixel_aspect


def _sign(number: int) -> int:
    return -1 if number < 0 else 1
