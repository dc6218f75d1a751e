"""What each detector finds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...video import Pixels
from ..boxes import Box, is_local

# Evidence is the log-odds that a detection is an event, and not motion or noise.
CLEAR_EVIDENCE = 0.5
FAINT_EVIDENCE = -5.0  # a weaker detection is forgotten


@dataclass(frozen=True, eq=False, kw_only=True)
class Detection:
    """Something that came and went, from frame `first` to frame `last`."""

    first: int
    last: int
    best: int  # the frame that shows it most fully
    box: Box  # where it is in that frame
    evidence: float
    contrast: Pixels  # that frame's contrast map
    is_blank: bool = False  # a flash of plain colour

    @property
    def is_clear(self) -> bool:
        return self.evidence >= CLEAR_EVIDENCE

    @property
    def is_local(self) -> bool:
        return is_local(self.box)


def frames_in(detections: Iterable[Detection], frames: int) -> NDArray[np.bool_]:
    """Say which of a video's frames lie in any of some detections."""
    inside = np.zeros(frames, bool)
    for found in detections:
        inside[found.first : found.last + 1] = True
    return inside
