"""A range of a video as a `Source` of its own."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace

from ..errors import VideoError
from .source import Frame, Result, Source
from .time_range import TimeRange
from .timeline import Timeline


class SourcePart:
    """The frames in a range, numbered and timed from 0. It seeks to them where the file allows.

    Attributes:
        numbers: Its frames' numbers in the whole video.
        offset_seconds: The time in the whole video that is 0 in it.

    Raises:
        VideoError: The video ends before the range starts.
    """

    def __init__(self, whole: Source, time_range: TimeRange) -> None:
        self._whole = whole
        self.name = whole.name
        self.numbers = time_range.frames_in(whole.timeline)
        start, end = time_range.span_in(whole.timeline)
        if not self.numbers:
            raise VideoError(
                f"{whole.name}: the range starts at {start:g} s, but the video ends at {end:g} s"
            )
        times = whole.timeline.times[self.numbers.start : self.numbers.stop]
        self.offset_seconds = max(start, float(times[0]))  # the first may be held from earlier
        self.timeline = Timeline(
            (times - self.offset_seconds).clip(min=0).round(6),
            max(round(end - self.offset_seconds, 6), 1e-6),
        )
        self.quick_timeline = self.timeline
        self.header = replace(whole.header, seconds=self.timeline.duration, frames=len(times))

    def frames(self) -> Generator[Frame]:
        return self._whole.frames_at(self.numbers)

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        return self._whole.frames_at(self.numbers[index] for index in indices)

    def map_batches(
        self,
        measure: Callable[[Iterator[Frame]], Result],
        *,
        start: int,
        stop: int | None = None,
        while_waiting: Callable[[], None],
    ) -> Generator[Result]:
        numbers = self.numbers[start:stop]
        return self._whole.map_batches(
            measure, start=numbers.start, stop=numbers.stop, while_waiting=while_waiting
        )
