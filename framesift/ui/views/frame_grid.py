"""How a row lays out its frames. static/frames.css does the rest."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

MOST_IN_ONE_LINE = 10
COLUMNS_OF_MANY = 8
MOST_UNFOLDED = 2 * COLUMNS_OF_MANY
# A shape is a width divided by a height.
WIDEST_UPRIGHT = 1.2
NARROWEST_PANORAMA = 2.5


@dataclass(frozen=True)
class FrameGrid:
    """A row's frames, by their indices, in a video of this width and height."""

    indices: Sequence[int]
    size: tuple[int, int]

    @property
    def shape(self) -> float:
        width, height = self.size
        return width / height

    @property
    def is_upright(self) -> bool:
        return self.shape <= WIDEST_UPRIGHT

    @property
    def is_panorama(self) -> bool:
        return self.shape >= NARROWEST_PANORAMA

    @property
    def has_many(self) -> bool:
        return len(self.indices) > MOST_IN_ONE_LINE

    @property
    def columns(self) -> int:
        columns = COLUMNS_OF_MANY if self.has_many else len(self.indices)
        return math.ceil(columns / 2) if self.is_panorama else columns

    def unfolded(self, wanted: Collection[int]) -> set[int]:
        """Return the frames that show until "Show all" is pressed.

        They are the wanted ones, and others from all through the row. Each kind is thinned evenly.
        """
        if len(self.indices) <= MOST_UNFOLDED:
            return set(self.indices)
        places = MOST_UNFOLDED - 1  # the button takes the last
        shown = _thinned([index for index in self.indices if index in wanted], places)
        others = [index for index in self.indices if index not in wanted]
        return shown | _thinned(others, places - len(shown))


def _thinned(indices: Sequence[int], most: int) -> set[int]:
    count = min(most, len(indices))
    return {indices[step * len(indices) // count] for step in range(count)}
