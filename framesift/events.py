"""`find_events`: everything that comes and goes in a video, whatever the budget."""

import math
import os
from dataclasses import dataclass
from numbers import Real

from .analysis import Video
from .analysis.events.ranking import rank_events
from .errors import InputError
from .selectors import Event
from .video import TimeRange

DEFAULT_MIN_SCORE = 0.5
SCORE_SCALE = 3  # log-odds are divided by this, so that sure events do not all score 1.000


@dataclass(frozen=True)
class ScoredEvent(Event):
    """An event with its span and box, the frame that shows it best, and how much it stands out.

    Attributes:
        index: That frame's number.
        seconds: That frame's time.
        score: From 0 to 1. It ranks events, also between videos, but is not a probability.
    """

    index: int
    seconds: float
    score: float


def find_events(
    video: str | os.PathLike[str] | Video,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    start_seconds: float | None = None,
    end_seconds: float | None = None,
) -> list[ScoredEvent]:
    """Return a video's events, likeliest first: flashes, insets, cutaways and passers-by.

    Args:
        video: A file's path, or a `Video`, whose scan is then reused.
        min_score: The least score to return. Lower finds more inserts and more false alarms.
        start_seconds: Look only from here on. Indices and times stay those of the whole video.
        end_seconds: Look only before this time.

    Raises:
        InputError: `min_score` is not a number from 0 to 1, or the range is malformed.
        VideoError: The file cannot be read as a video, or ends before the range starts.
    """
    check_min_score(min_score)
    time_range = TimeRange(start_seconds, end_seconds)
    if not isinstance(video, Video):
        video = Video(video)
    part = video.part(time_range)
    outline = part.outline()
    edges = video.timeline.edges[part.first_frame :]
    events = [
        ScoredEvent(
            start_seconds=float(edges[found.first]),
            end_seconds=float(edges[found.last + 1]),
            box=found.box,
            index=part.first_frame + found.best,
            seconds=float(edges[found.best]),
            score=1 / (1 + math.exp(-found.evidence / SCORE_SCALE)),
        )
        for found in rank_events(outline, part.timeline)
    ]
    return [event for event in events if event.score >= min_score]


def check_min_score(min_score: float) -> None:
    """Raise an InputError unless it is a number from 0 to 1."""
    if isinstance(min_score, bool) or not (isinstance(min_score, Real) and 0 <= min_score <= 1):
        raise InputError(f"min_score must be a number from 0 to 1, got {min_score!r}")
