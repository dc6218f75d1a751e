"""Ranking a video's events for someone who is looking for what was hidden in it.

Sift only needs to know that something new is on screen. A moderator also wants to know whether it
belongs there: a foreign picture should outrank a repeat, a passer-by, or one quick cut of many.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...video import Timeline
from ..likeness import Looks, box_difference, whole_difference
from ..outline import Outline
from .detection import CLEAR_EVIDENCE, Detection
from .passers import Visit

# In log-odds, beside a detection's own evidence.
SURE_EVIDENCE = 4
LOCAL_BONUS, WHOLE_BONUS = 1.2, 2.7
PASSER_DOUBT = 0.75  # of its evidence: however plainly somebody walks by, that is no insert
MOVED_ON_DOUBT = 2.3  # if the scene after a whole-frame event is not the one before it
FOREIGN_BONUS = 0.8  # if no other part of the video is like it
CUTS_DOUBT = 1.25  # for the logarithm of the number of cuts nearby
REPEAT_DOUBT = 3  # for the logarithm of the number of times that it shows
SHORTEST_SHOT_SECONDS = 0.6  # an editor seldom cuts quicker, so less is no ordinary shot
CUTS_REACH_SECONDS = 5
REPEAT_DIFFERENCE = 0.3
REPEATS_COMPARED = 64  # the likeliest events

LONGEST_CUTAWAY_SECONDS = 6
CUTAWAY_EVIDENCE = -1.7  # leaves an ordinary short shot under the default threshold
WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


def rank_events(outline: Outline, timeline: Timeline) -> list[Detection]:
    """Return the events that show something, likeliest first, with the log-odds of an insert."""
    events = [event for event in outline.events if not event.is_blank]
    events += _cutaways(outline, events)
    if not events:
        return []
    maps = np.array([event.contrast for event in events])
    frames = np.array([event.best for event in events])
    looks = outline.samples.describe(frames, maps)
    ranked = []
    for number, event in enumerate(events):
        is_alike = (
            box_difference(event.contrast, maps[:REPEATS_COMPARED], event.box) < REPEAT_DIFFERENCE
        )
        is_elsewhere = (frames < event.first) | (frames > event.last)
        showings = 1 + int(np.sum(is_alike & is_elsewhere[:REPEATS_COMPARED]))
        if isinstance(event, Visit):
            bonus = -PASSER_DOUBT * max(_softened(event.evidence), CLEAR_EVIDENCE)
        elif event.is_local:
            bonus = LOCAL_BONUS
        elif showings > 1:
            bonus = 0  # what shows again is not foreign
        else:
            bonus = _whole_frame_bonus(event, looks[[number]], outline, timeline)
        evidence = _softened(event.evidence) + bonus - REPEAT_DOUBT * math.log(showings)
        ranked.append(replace(event, evidence=evidence))
    # One frame is listed once, for the likeliest thing in it.
    likeliest = {event.best: event for event in sorted(ranked, key=lambda event: event.evidence)}
    return sorted(likeliest.values(), key=lambda event: (-event.evidence, event.best))


def _softened(evidence: float) -> float:
    """Halve what exceeds sure evidence, which a large picture earns by its size alone."""
    return evidence - max(0, evidence - SURE_EVIDENCE) / 2


def _whole_frame_bonus(event: Detection, own: Looks, outline: Outline, timeline: Timeline) -> float:
    samples = outline.samples
    start, stop = np.searchsorted(samples.frames, [event.first, event.last + 1])
    moved_on = float(whole_difference(samples.looks([start - 1]), samples.looks([stop]))[0])
    seconds = timeline.edges[event.last + 1] - timeline.edges[event.first]
    moved_on *= min(1, seconds / SHORTEST_SHOT_SECONDS)

    views = outline.views
    is_elsewhere = (views.frames < event.first) | (views.frames > event.last)
    foreign = float(whole_difference(own, views.looks).min(where=is_elsewhere, initial=1))

    cuts = outline.shot_starts[1:]
    is_near = np.abs(timeline.times[cuts] - timeline.times[event.best]) < CUTS_REACH_SECONDS
    is_own = (cuts == event.first) | (cuts == event.last + 1)
    return (
        WHOLE_BONUS
        - MOVED_ON_DOUBT * moved_on
        + FOREIGN_BONUS * foreign
        - CUTS_DOUBT * math.log1p(np.count_nonzero(is_near & ~is_own))
        - (FOREIGN_BONUS + WHOLE_BONUS) * (1 - foreign) ** 4  # a shot that the video returns to
    )


def _cutaways(outline: Outline, events: list[Detection]) -> list[Detection]:
    """Return the short shots that no event covers. An insert that lingers is one of them."""
    return [
        shot
        for shot in _short_shots(outline)
        if not any(not event.is_local and _covers(event, shot) for event in events)
    ]


def _covers(event: Detection, shot: Detection) -> bool:
    shared = min(event.last, shot.last) - max(event.first, shot.first) + 1
    return shared > (shot.last - shot.first + 1) / 2


def _short_shots(outline: Outline) -> Iterator[Detection]:
    views = outline.views
    main = np.flatnonzero(views.is_main)
    for view, shot in zip(main, outline.shots_of(views.frames[main]), strict=True):
        is_between_others = 0 < shot < len(outline.shot_starts) - 1
        if is_between_others and outline.shot_seconds[shot] <= LONGEST_CUTAWAY_SECONDS:
            yield Detection(
                first=int(outline.shot_starts[shot]),
                last=int(outline.shot_starts[shot + 1]) - 1,
                best=int(views.frames[view]),
                box=WHOLE_FRAME,
                evidence=CUTAWAY_EVIDENCE,
                contrast=views.looks.maps[view],
            )
