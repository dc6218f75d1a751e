"""The InfoShot paper's measures of a selection."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..backbones import Features, max_similarity
from ..selection import Selection

Interval = tuple[float, float]

TIME_TOLERANCE_SECONDS = 1e-4  # far below one frame, and above any rounding of times


def distortion(features: Features, indices: Sequence[int]) -> float:
    """Eq. 10: the mean cosine distance from each frame to the pick that is most like it."""
    return max(0.0, 1 - float(max_similarity(features, indices).mean(dtype=np.float64)))


def distortion_in_range(features: Features, picks: Selection) -> float:
    """Return the distortion of the frames in a selection's range, given every frame's features."""
    frames = picks.time_range.frames_in(picks.video.timeline)
    places = [index - frames.start for index in picks.indices]
    return distortion(features[frames.start : frames.stop], places)


def events_hit(events: Iterable[Interval], times: Sequence[float]) -> list[bool]:
    """Say for each event whether a pick lies in it, ends included."""
    slack = TIME_TOLERANCE_SECONDS
    return [any(start - slack <= time <= end + slack for time in times) for start, end in events]
