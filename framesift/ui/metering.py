"""Holding each pass over a video to the page's rules, whichever part of framesift makes it."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ..video import Frame, Header, Source, Timeline
from ..video.decoder import THREADS
from .jobs import Job, Stopped, current_job
from .limits import MB
from .room import Room

# A pass holds the decoder's reference frames, one more for each thread, and a batch of its own.
PASS_BYTES, PASS_BYTES_A_PIXEL = 16 * MB, 3 * (THREADS + 8)


@dataclass(frozen=True)
class MeteredSource:
    """A pass takes its memory from the room, and ends within a frame of its job being stopped."""

    source: Source
    room: Room

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def header(self) -> Header:
        return self.source.header

    @property
    def timeline(self) -> Timeline:
        return self.source.timeline

    def frames(self) -> Generator[Frame]:
        return self._metered(self.source.frames(), current_job.get())

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        return self._metered(self.source.frames_at(indices), current_job.get())

    def _metered(self, frames: Generator[Frame], job: Job[Any] | None) -> Generator[Frame]:
        """This may run a batch ahead in another thread, which has to be told whose job it is."""
        width, height = self.header.size
        with (
            self.room.using_memory(PASS_BYTES + width * height * PASS_BYTES_A_PIXEL),
            closing(frames),
        ):
            for frame in frames:
                if job and job.state == "stopped":
                    raise Stopped
                yield frame
