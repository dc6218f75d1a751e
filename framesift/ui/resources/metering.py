"""Holding each pass over a video to the page's rules, whichever part of framesift makes it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from ...video import Frame, Header, Source, Timeline
from . import costs
from .jobs import BackgroundJob, Stopped, current_job
from .pool import ResourcePool

Result = TypeVar("Result")


@dataclass(frozen=True)
class MeteredSource:
    """Each pass reserves its memory, and ends within a frame of its job being stopped."""

    source: Source
    pool: ResourcePool

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def header(self) -> Header:
        return self.source.header

    @property
    def timeline(self) -> Timeline:
        return self.source.timeline

    @property
    def quick_timeline(self) -> Timeline | None:
        return self.source.quick_timeline

    def frames(self) -> Generator[Frame]:
        memory = costs.decoding(self.header.size)
        return self._metered(self.source.frames(), memory, current_job.get())

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        memory = costs.decoding_in_pieces(self.header.size)
        return self._metered(self.source.frames_at(indices), memory, current_job.get())

    def map_batches(
        self,
        measure: Callable[[Iterator[Frame]], Result],
        *,
        start: int,
        stop: int | None = None,
        while_waiting: Callable[[], None],
    ) -> Generator[Result]:
        results = self.source.map_batches(
            measure, start=start, stop=stop, while_waiting=while_waiting
        )
        memory = costs.decoding_in_pieces(self.header.size)
        return self._metered(results, memory, current_job.get())

    def _metered(
        self, results: Generator[Result], memory: int, job: BackgroundJob[Any] | None
    ) -> Generator[Result]:
        """This may run a batch ahead in another thread, which has to be told whose job it is."""
        with self.pool.reserving_memory(memory), closing(results):
            for result in results:
                if job and job.state == "stopped":
                    raise Stopped
                yield result
