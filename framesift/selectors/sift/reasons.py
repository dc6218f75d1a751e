"""Saying why a frame was picked, and for anything local, when and where it shows."""

from collections.abc import Sequence

import numpy as np

from ...analysis import Box, Detection, Outline
from ...analysis.boxes import bounding_box, is_local
from ...analysis.events.jumps import LONGEST_SECONDS
from ...analysis.likeness import NOTICED_PIXELS, box_difference, new_pixels, whole_difference
from ...video import Timeline
from ..base import Event, Pick
from .novelty import Candidate

SAME_SCENE = 0.3  # two views that differ less as wholes differ only locally
STILL_SHOWN = 0.5  # a box that has changed less than this still shows the same thing
FOLLOWED_SAMPLES = 240  # a minute each way


def explain(things: Sequence[Candidate], outline: Outline, timeline: Timeline) -> list[Pick]:
    """Turn the candidates that were taken into picks, in the same order."""
    picks = []
    first_in_shot: dict[int, int] = {}
    for thing in things:
        first = thing.frame
        if not thing.event or thing.event.is_local:
            first = first_in_shot.setdefault(thing.shot, thing.frame)
        if thing.event:
            picks.append(_event_pick(thing.event, timeline))
        elif first == thing.frame:
            picks.append(_typical_pick(thing.frame, thing.shot))
        else:
            picks.append(_further_pick(thing, first, outline, timeline))
    return picks


def cover_pick(frame: int, outline: Outline) -> Pick:
    """Describe a frame that was picked to stand for the time around it."""
    if outline.is_atypical[frame]:
        return Pick(frame, "fills a gap", "cover")
    return _typical_pick(frame, int(outline.shots_of(np.array(frame))))


def _typical_pick(frame: int, shot: int) -> Pick:
    return Pick(frame, f"typical of shot {shot + 1}", "cover")


def _event_pick(found: Detection, timeline: Timeline) -> Pick:
    event = _event(found.first, found.last, found.box, timeline)
    seconds = event.end_seconds - event.start_seconds
    is_brief = seconds <= 1.1 * LONGEST_SECONDS
    if not found.is_clear:
        return Pick(found.best, "sudden change" if is_brief else "local change", "possible", event)
    reason = "brief event" if is_brief else f"appears for {seconds:.0f} s"
    return Pick(found.best, reason, "event", event)


def _further_pick(view: Candidate, other: int, outline: Outline, timeline: Timeline) -> Pick:
    """Describe a view by how it differs from `other`, the first frame picked in its shot."""
    samples = outline.samples
    place, other_place = np.searchsorted(samples.frames, [view.frame, other])
    own = samples.looks([place])
    others = samples.looks([other_place])
    new = new_pixels(own, others)[0]
    is_same_scene = whole_difference(own, others)[0] < SAME_SCENE
    another_view = Pick(view.frame, f"another view of shot {view.shot + 1}", "cover")
    if not is_same_scene or new.sum() < NOTICED_PIXELS or not is_local(bounding_box(new)):
        return another_view

    box = bounding_box(new)
    around = np.arange(place - FOLLOWED_SAMPLES, place + FOLLOWED_SAMPLES + 1)
    is_gone = box_difference(own.maps[0], samples.maps(around), box) > STILL_SHOWN
    is_gone |= (around < 0) | (around >= len(samples))
    if not (is_gone[around < place].any() and is_gone[around > place].any()):
        return another_view  # what stays for minutes is part of the scene
    start = around[is_gone & (around < place)][-1] + 1
    end = around[is_gone & (around > place)][0] - 1
    first, last = samples.frames.take([start, end], mode="clip")
    return Pick(view.frame, "local change", "possible", _event(first, last, box, timeline))


def _event(first: int, last: int, box: Box, timeline: Timeline) -> Event:
    return Event(float(timeline.edges[first]), float(timeline.edges[last + 1]), box)
