"""Spending the picks that are left once every different thing is seen."""

import math
from collections.abc import Sequence

import numpy as np

from ...analysis import Video
from ...analysis.events.detection import frames_in
from ..base import Pick
from .coverage import Frames, Taken, cover
from .network import Reading
from .reasons import cover_pick

GAP_SPACINGS = 3  # the longest gap, in units of duration / K
FRAMES_PER_PICK, SPARE_FRAMES = 8, 48


def candidates_for(picks: int) -> int:
    """Return how many even frames this many picks are chosen among."""
    return FRAMES_PER_PICK * picks + SPARE_FRAMES


def fill_budget(picks: Sequence[Pick], reading: Reading, video: Video, k: int) -> list[Pick]:
    """Return `k` picks: these, and others that stand for the most time.

    A long, moving shot is about to get several picks, which are better placed together than around
    its one best view. So that view is given back, unless the shot would then go unseen.
    """
    outline = video.outline()
    frames = np.array([pick.index for pick in picks], np.intp)
    shots = outline.shots_of(frames)
    seconds = outline.shot_seconds[shots]
    is_calm = outline.samples.are_calm(np.searchsorted(outline.samples.frames, frames))
    is_only_pick = np.bincount(shots)[shots] == 1
    is_view = np.array([pick.role == "cover" for pick in picks], bool)
    is_view &= ~frames_in(outline.events, len(video.timeline))[frames]  # it may stand for one
    is_loose = is_view & is_only_pick & ~is_calm & (seconds > video.timeline.duration / k)

    kept = [pick for pick, loose in zip(picks, is_loose, strict=True) if not loose]
    added = _cover(kept, reading, video, k)
    covered = outline.shots_of(np.array([pick.index for pick in added]))
    if np.isin(shots[is_loose], covered).all():
        return kept + added
    return [*picks, *_cover(picks, reading, video, k)]


def _cover(picks: Sequence[Pick], reading: Reading, video: Video, k: int) -> list[Pick]:
    outline = video.outline()
    timeline = video.timeline
    taken = np.array(sorted(pick.index for pick in picks), np.intp)
    count = k - len(taken)
    frames = np.setdiff1d(reading.candidates, taken)
    # A few picks need no more candidates than a small budget does.
    frames = frames[:: math.ceil(len(frames) / (2 * candidates_for(count)))]
    places = cover(
        Frames(timeline.times[frames], reading.describe(frames), outline.is_atypical[frames]),
        Taken(timeline.times[taken], reading.describe(taken)),
        count,
        duration=timeline.duration,
        longest_gap=GAP_SPACINGS * timeline.duration / k,
    )
    return [cover_pick(frame, outline) for frame in frames[places].tolist()]
