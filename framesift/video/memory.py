"""Frames that something else has decoded, as a `Source`."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..batches import map_ahead
from ..errors import InputError
from .downscaling import Downscaled, shrink
from .pixels import Pixels, Size, size_of
from .source import BATCH_FRAMES, Frame, Header, Result
from .timeline import Timeline, median_interval
from .transparency import on_backdrop


@dataclass(frozen=True, slots=True)
class _ArrayFrame:
    array: Pixels
    pts_seconds: float

    @property
    def size(self) -> Size:
        return size_of(self.array)

    def pixels(self, size: Size | None = None) -> Pixels:
        resized = cv2.resize(self.array, size or self.size, interpolation=cv2.INTER_AREA)
        return np.asarray(resized, np.uint8)

    def downscale(self, size: Size) -> Downscaled:
        return Downscaled.of(shrink(self.array, size))


class FramesInMemory:
    """A video whose frames are already decoded. It keeps them without copying.

    Args:
        frames: PIL images, or uint8 RGB arrays or CPU tensors with their channels first or last.
        times: When each is shown, in seconds from any start.

    Raises:
        InputError: The times do not increase or do not match the frames, or a frame is not of those
            kinds. Frames after the first are checked when they are read.
    """

    name = "frames in memory"

    def __init__(self, frames: Sequence[Any], times: ArrayLike) -> None:
        try:
            clock = np.asarray(times, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"times must be numbers of seconds ({error})") from error
        if clock.shape != (len(frames),) or not len(frames):
            raise InputError(
                "times must hold one number for each of at least one frame, "
                f"got shape {clock.shape} for {len(frames)} frames"
            )
        if not (np.isfinite(clock).all() and (np.diff(clock) > 0).all()):
            raise InputError("times must be finite seconds that increase from frame to frame")
        self._frames = frames
        clock = (clock - clock[0]).round(6)
        self.timeline = Timeline(clock, round(float(clock[-1]) + median_interval(clock), 6))
        self.quick_timeline = self.timeline
        self.header = Header(self._frame(0).size, self.timeline.duration, len(frames))

    def frames(self) -> Generator[Frame]:
        return self.frames_at(range(len(self._frames)))

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        return (self._frame(int(index)) for index in indices)

    def map_batches(
        self,
        measure: Callable[[Iterator[Frame]], Result],
        *,
        start: int,
        stop: int | None = None,
        while_waiting: Callable[[], None],
    ) -> Generator[Result]:
        numbers = range(len(self._frames))[start:stop]
        # One thread takes the frames, as the sequence may be a decoder that is not thread-safe.
        return map_ahead(
            lambda place: measure(self.frames_at(numbers[place : place + BATCH_FRAMES])),
            range(0, len(numbers), BATCH_FRAMES),
            threads=1,
            ahead=2,
            while_waiting=while_waiting,
        )

    def _frame(self, index: int) -> Frame:
        frame = self._frames[index]
        if isinstance(frame, Image.Image):
            frame = on_backdrop(frame)
        array = np.asarray(frame)
        is_rgb = array.ndim == 3 and 3 in (array.shape[0], array.shape[2])
        if array.dtype != np.uint8 or not is_rgb:
            raise InputError(
                "frames must be uint8 RGB, (height, width, 3) or (3, height, width); "
                f"frame {index} is {array.dtype} with shape {array.shape}"
            )
        channels_last = array if array.shape[2] == 3 else array.transpose(1, 2, 0)
        return _ArrayFrame(channels_last, float(self.timeline.times[index]))
