"""Frames that something else has decoded, as a `Source`."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..errors import InputError
from .pixels import Pixels, Size
from .sketch import Sketch, shrink
from .source import Frame, Header
from .timeline import Timeline, usual_interval
from .transparency import on_backdrop


@dataclass(frozen=True, slots=True)
class _ArrayFrame:
    array: Pixels
    clock_seconds: float

    @property
    def size(self) -> Size:
        return self.array.shape[1], self.array.shape[0]

    def pixels(self, size: Size | None = None) -> Pixels:
        resized = cv2.resize(self.array, size or self.size, interpolation=cv2.INTER_AREA)
        return np.asarray(resized, np.uint8)

    def sketch(self, size: Size) -> Sketch:
        return Sketch.of(shrink(self.array, size))


class FramesInMemory:
    """PIL images, or uint8 RGB arrays or CPU tensors with their channels first or last."""

    name = "frames in memory"

    def __init__(self, frames: Sequence[Any], times: ArrayLike) -> None:
        clock = np.asarray(times, np.float64)
        if clock.shape != (len(frames),) or not len(frames):
            raise InputError(
                "times must hold one number for each of at least one frame, "
                f"got shape {clock.shape} for {len(frames)} frames"
            )
        if not (np.isfinite(clock).all() and (np.diff(clock) > 0).all()):
            raise InputError("times must be finite seconds that increase from frame to frame")
        self._frames = frames
        clock = (clock - clock[0]).round(6)
        self.timeline = Timeline(clock, round(float(clock[-1]) + usual_interval(clock), 6))
        self.header = Header(self._frame(0).size, self.timeline.duration, len(frames))

    def frames(self) -> Generator[Frame]:
        return self.frames_at(range(len(self._frames)))

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        return (self._frame(int(index)) for index in indices)

    def _frame(self, index: int) -> Frame:
        frame = self._frames[index]
        array = np.asarray(on_backdrop(frame) if isinstance(frame, Image.Image) else frame)
        if array.dtype != np.uint8 or array.ndim != 3 or 3 not in array.shape[::2]:
            raise InputError(
                "frames must be uint8 RGB, (height, width, 3) or (3, height, width); "
                f"frame {index} is {array.dtype} with shape {array.shape}"
            )
        channels_last = array if array.shape[2] == 3 else array.transpose(1, 2, 0)
        return _ArrayFrame(channels_last, float(self.timeline.times[index]))
