"""Following a query: embed one frame of each different thing, and draw among those."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...analysis import Outline, Video
from ...analysis.boxes import is_local
from ..base import Curve, Pick
from ..dpp import greedy_dpp
from ..scores import RELEVANCE, rank_reason

PROBES_PER_PICK = 3
FEWEST_PROBES = 24
SECONDS_PER_PROBE = 5  # a long video gets no more than this, however many things it has
MOST_PROBES = 256  # unless the budget calls for more


def probe_range(video: Video, k: int) -> tuple[int, int]:
    """Return the fewest and the most frames to compare with a query."""
    timeline = video.timeline
    fewest = min(max(PROBES_PER_PICK * k, FEWEST_PROBES), len(timeline))
    most = min(int(timeline.duration / SECONDS_PER_PROBE), MOST_PROBES, len(timeline))
    return fewest, max(fewest, most)


def draw(
    probes: Sequence[Pick], count: int, video: Video, backbone: str, query: str
) -> tuple[list[Pick], Curve]:
    """Return `count` probes that are like the query and unlike each other, and all their scores."""
    probes = sorted(probes, key=lambda probe: probe.index)
    frames = np.array([probe.index for probe in probes])
    relevance = video.relevance(backbone, query, frames)
    drawn = []
    for place in greedy_dpp(video.features(backbone, frames), relevance, count):
        pick = probes[place]
        if pick.role != "event":  # which says more than its rank does
            pick = replace(pick, reason=rank_reason(relevance, place), role="relevant")
        drawn.append(pick)
    return drawn, Curve(RELEVANCE, frames, relevance)


def in_order_of_need(drawn: Sequence[Pick], picks: Sequence[Pick], outline: Outline) -> list[Pick]:
    """Put what the query drew first, then the other picks, and last what would be a repeat.

    An event is no repeat. Any other frame is, once something before it shows its shot.
    """
    frames = {pick.index for pick in drawn}
    first: list[Pick] = []
    last: list[Pick] = []
    shots_seen: set[int] = set()
    for pick in [*drawn, *(pick for pick in picks if pick.index not in frames)]:
        shot = int(outline.shots_of(np.array(pick.index)))
        if pick.event or shot not in shots_seen:
            first.append(pick)
        else:
            last.append(pick)
        if not pick.event or is_local(pick.event.box):
            shots_seen.add(shot)
    return first + last
