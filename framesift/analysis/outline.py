"""A video's outline: its shots, its events, and the frames that show each shot well."""

from dataclasses import dataclass

import numpy as np

from ..video import Indices, Timeline
from .boxes import area
from .cuts import Miniatures, find_cuts
from .events.detection import Detection, frames_in
from .events.finding import find_events, find_transients
from .likeness import Mask
from .samples import Samples
from .scan import Scan
from .shots import Change, extent, find_dissolves, find_slide_changes, first_frame, is_build
from .views import Views, are_settling, are_unclear, find_views, measure_clarity

MOSTLY = 0.9  # in a video that is this blank, plain colour is the subject
EVENT_EDGE_FRAMES = 2  # a slide's change this near to an event is that event's coming or going
MOVE_AREAS = 3  # a passer that moves on changes no more than this many times its own area

Changes = dict[int, Change]  # by the new picture's first frame


@dataclass(frozen=True, eq=False)
class Outline:
    """What there is to see in a video."""

    shot_starts: Indices
    events: list[Detection]  # likeliest first
    views: Views
    is_atypical: Mask  # for each frame: blank, blurred, unfinished or in an event
    samples: Samples
    miniatures: Miniatures

    def shots_of(self, frames: Indices) -> Indices:
        """Return the number of each frame's shot, from 0."""
        return np.searchsorted(self.shot_starts, frames, side="right") - 1


def make_outline(scan: Scan, timeline: Timeline) -> Outline:
    """Find the changes of picture, the events, the shots that these leave, and their views."""
    samples = Samples(scan.sampled_frames, scan.contrast_maps, scan.miniatures, scan.histograms, timeline)
    miniatures = Miniatures(scan.miniatures)
    transients = find_transients(scan, samples, timeline)
    flashing = frames_in(filter(_hides_the_scene, transients), len(timeline))
    cuts = find_cuts(scan, miniatures, timeline, flashing)
    changes = _as_changes(cuts.wide, samples)

    is_explained = _explained(changes, flashing[samples.frames])
    local_changes = _by_frame(find_slide_changes(samples, is_explained), samples, scan)
    events = find_events(
        transients, scan, samples, timeline, cuts=cuts.wide, slide_changes=list(local_changes)
    )
    is_explained = _explained(local_changes, is_explained)
    for frame, change in _as_changes(cuts.narrow, samples).items():
        if not is_explained[change.after]:
            local_changes[frame] = change
    clear = [event for event in events if event.is_clear]
    in_event = frames_in(clear, len(timeline))
    for frame, change in local_changes.items():
        is_near_event = in_event[max(frame - EVENT_EDGE_FRAMES, 0) : frame + EVENT_EDGE_FRAMES].any()
        if not (is_near_event and any(_makes(event, frame, change, samples) for event in clear)):
            changes[frame] = change
    is_explained = _explained(changes, (flashing | in_event)[samples.frames])
    changes |= _by_frame(find_dissolves(samples, is_explained), samples, scan)

    shot_starts, is_unfinished = _shots(changes, samples)
    shots = np.searchsorted(shot_starts, samples.frames, side="right") - 1
    clarity = measure_clarity(samples, shots)
    is_settling = are_settling(samples)
    is_poor = is_unfinished | are_unclear(clarity, shots)
    is_poor[1:] |= is_settling[1:] & is_settling[:-1]
    is_hidden = frames_in(filter(_hides_the_scene, events), len(timeline))
    is_hidden |= scan.blank & (scan.blank.mean() < MOSTLY)
    is_usable = _usable(shots, is_hidden[samples.frames], is_poor | in_event[samples.frames])
    views = find_views(samples, shots, clarity, is_usable)

    edges = np.append(shot_starts, len(timeline))
    passing = [event for event in clear if not _fills_its_shot(event, edges)]
    is_atypical = is_hidden | frames_in(passing, len(timeline))
    is_atypical |= _for_each_frame(is_poor, is_settling, samples)
    return Outline(shot_starts, events, views, is_atypical, samples, miniatures)


def _makes(event: Detection, frame: int, change: Change, samples: Samples) -> bool:
    """Say whether a change is an event's coming or going, or its moving on after a pause."""
    if not event.first - EVENT_EDGE_FRAMES <= frame <= event.last + EVENT_EDGE_FRAMES:
        return False
    if not event.first + EVENT_EDGE_FRAMES < frame < event.last - EVENT_EDGE_FRAMES:
        return True
    return extent(change, samples) < MOVE_AREAS * area(event.box)


def _fills_its_shot(event: Detection, edges: Indices) -> bool:
    shot = np.searchsorted(edges, event.best, side="right")
    return bool(event.last - event.first > (edges[shot] - edges[shot - 1]) / 2)


def _for_each_frame(is_poor: Mask, is_settling: Mask, samples: Samples) -> Mask:
    """A frame between two samples is poor if the later one is, or if the step is settling."""
    frames = np.arange(samples.frames[-1] + 1)
    later = np.searchsorted(samples.frames, frames)
    is_between = samples.frames[later] != frames
    return np.asarray(is_poor[later] | (is_between & is_settling[later - 1]))


def _hides_the_scene(found: Detection) -> bool:
    return (found.is_clear or found.is_blank) and not found.is_local


def _as_changes(cuts: Indices, samples: Samples) -> Changes:
    afters = np.searchsorted(samples.frames, cuts).tolist()
    return {cut: Change(after - 1, after) for cut, after in zip(cuts.tolist(), afters, strict=True)}


def _by_frame(found: list[Change], samples: Samples, scan: Scan) -> Changes:
    return {first_frame(change, samples, scan.miniatures): change for change in found}


def _explained(changes: Changes, in_event: Mask) -> Mask:
    """Say which samples are known to differ from the one before, and why."""
    is_explained = in_event.copy()
    for change in changes.values():
        is_explained[change.before + 1 : change.after + 1] = True
    return is_explained


def _shots(changes: Changes, samples: Samples) -> tuple[Indices, Mask]:
    """Return where shots start, and the samples in mid-change or before a build's last step."""
    starts = [0]
    is_unfinished = np.zeros(len(samples), bool)
    for frame, change in sorted(changes.items()):
        is_unfinished[change.before + 1 : change.after] = True
        if is_build(change, samples):
            is_unfinished[samples.within(starts[-1], frame - 1)] = True
        else:
            starts.append(frame)
    return np.array(starts), is_unfinished


def _usable(shots: Indices, is_hidden: Mask, is_second_best: Mask) -> Mask:
    """Say which samples may be views. The second best serve a shot that has no others."""
    is_best = ~is_hidden & ~is_second_best
    has_best = np.bincount(shots, is_best)[shots] > 0
    is_usable = np.where(has_best, is_best, ~is_hidden)
    return is_usable if is_usable.any() else ~is_usable
