"""The things that a video has to show, as Sift finds them, and how many a selection shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..analysis import Video
from ..analysis.boxes import is_local
from ..selection import Selection
from ..selectors import Event
from ..video import TimeRange


@dataclass(frozen=True)
class Contents:
    """A range's shots and events. Both count, because a very short shot is found as an event.

    Attributes:
        shot_starts: The first frame of each shot, numbered as in the whole video.
        events: Those that `find_events` lists.
    """

    shot_starts: Sequence[int]
    events: Sequence[Event] = ()

    @classmethod
    def of(cls, video: Video, time_range: TimeRange, events: Sequence[Event]) -> Self:
        """Add a range's shots to its events."""
        part = video.part(time_range)
        return cls((part.first_frame + part.outline().shot_starts).tolist(), events)

    def __len__(self) -> int:
        return len(self.shot_starts) + len(self.events)

    @property
    def kinds(self) -> str:
        """What to call them."""
        return "shots and events" if self.events else "shots"

    def shown_by(self, selection: Selection) -> int:
        """Count those that hold a pick. A frame that an event fills does not show its shot."""
        times = np.array(selection.times)
        starts = np.array([event.start_seconds for event in self.events])[:, None]
        ends = np.array([event.end_seconds for event in self.events])[:, None]
        holds = (starts <= times) & (times < ends)  # events down, picks across
        fills_frame = np.array([not is_local(event.box) for event in self.events], bool)
        shows_shot = ~holds[fills_frame].any(axis=0)
        shots = np.searchsorted(self.shot_starts, selection.indices, side="right")
        return len(np.unique(shots[shows_shot])) + int(holds.any(axis=1).sum())
