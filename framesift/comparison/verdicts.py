"""How a selection did on the flashes that are known to be in its video."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from ..selection import Selection
from ..synflash import Hidden
from ..video import Timeline, TimeRange

LONGEST_FLASH_SECONDS = 2


@dataclass(frozen=True)
class Verdict:
    """Counts of flashes. One that lies outside the selection's range is in none of them.

    Attributes:
        hidden: Those that it could have caught.
        caught: Those that one of its frames shows clearly.
        glimpsed: Those that it shows only faintly or in part, as on a fade's first frame.
    """

    hidden: int
    caught: int
    glimpsed: int

    @classmethod
    def of(cls, selection: Selection, flashes: Iterable[Hidden]) -> Self:
        within = flashes_within(flashes, selection.time_range, selection.video.timeline)
        indices = selection.indices
        return cls(
            hidden=len(within),
            caught=sum(flash.is_caught_by(indices) for flash in within),
            glimpsed=sum(flash.is_glimpsed_by(indices) for flash in within),
        )

    @property
    def has_caught_all(self) -> bool:
        return self.caught == self.hidden


def flashes_within(
    flashes: Iterable[Hidden], time_range: TimeRange, timeline: Timeline
) -> list[Hidden]:
    """Return those that a sampler could catch in a range."""
    frames = time_range.frames_in(timeline)
    return [flash for flash in flashes if any(index in frames for index in flash.clear_frames)]


def catching_frames(selection: Selection, flashes: Sequence[Hidden]) -> list[int]:
    """Return those of a selection's frames that show a flash clearly."""
    clear = {index for flash in flashes for index in flash.clear_frames}
    return [index for index in selection.indices if index in clear]


def is_quick(flash: Hidden, timeline: Timeline) -> bool:
    """Say whether it is over soon enough to be called a flash, unlike a briefly shown slide."""
    start, end = timeline.edges[[flash.frames.start, flash.frames.stop]]
    return bool(end - start <= LONGEST_FLASH_SECONDS)
