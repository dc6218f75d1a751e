"""A video's outline: its shots, its events, and the frames that show each shot well."""

from dataclasses import dataclass

import numpy as np

from ..video import Indices, Seconds, Timeline
from .boxes import area
from .cuts import Cuts, Miniatures, find_cuts
from .events.detection import Detection, frames_in
from .events.evidence import Transient
from .events.finding import detect_events, find_transients
from .likeness import Mask
from .samples import Samples
from .scan import Scan
from .shots import Change, extent, find_dissolves, find_slide_changes, first_frame, is_build
from .views import Views, are_settling, are_unclear, find_views, measure_clarity

MOSTLY = 0.9  # in a video that is this blank, plain colour is the subject
EVENT_EDGE_FRAMES = 2  # a change this near to an event's end is its coming or going
MOVE_AREAS = 3  # a passer that moves on changes no more than this many times its own area
LOADING_SAMPLES = 5  # a picture that stays no longer may be a screen that is loading

Changes = dict[int, Change]  # by the new picture's first frame


@dataclass(frozen=True, eq=False)
class Outline:
    """What there is to see in a video."""

    shot_starts: Indices
    shot_seconds: Seconds  # how long each lasts
    events: list[Detection]  # likeliest first
    views: Views
    is_atypical: Mask  # for each frame: blank, unfinished, in mid-change or in an event
    samples: Samples
    miniatures: Miniatures

    def shots_of(self, frames: Indices) -> Indices:
        """Return the number of each frame's shot, from 0."""
        return np.searchsorted(self.shot_starts, frames, side="right") - 1


def make_outline(scan: Scan, timeline: Timeline) -> Outline:
    """Work out a video's events and shots from its scan, and then its views."""
    samples = Samples(
        scan.sampled_frames, scan.contrast_maps, scan.miniatures, scan.histograms, timeline
    )
    miniatures = Miniatures(scan.miniatures)
    events, changes = _events_and_changes(scan, samples, miniatures, timeline)
    shot_starts, is_unfinished = _shots(changes, samples)
    shot_edges = np.append(shot_starts, len(timeline))

    # For each frame.
    clear = [event for event in events if event.is_clear]
    brief = [event for event in events if isinstance(event, Transient)]
    in_event = frames_in(clear + brief, len(timeline))
    is_hidden = frames_in(filter(_hides_the_scene, events), len(timeline))
    is_hidden |= scan.blank & (scan.blank.mean() < MOSTLY)

    # For each sample.
    shots = np.searchsorted(shot_starts, samples.frames, side="right") - 1
    clarity = measure_clarity(samples, shots)
    is_settling = are_settling(samples)
    is_blurred = are_unclear(clarity, shots)
    is_blurred[1:] |= is_settling[1:] & is_settling[:-1]
    is_second_best = is_unfinished | is_blurred | in_event[samples.frames]
    is_usable = _usable(shots, is_hidden[samples.frames], is_second_best)

    is_calm = samples.are_calm(np.arange(len(samples)))  # elsewhere, blur and motion are typical
    is_poor = is_unfinished | (is_blurred & is_calm)
    passing = [event for event in clear if not _fills_its_shot(event, shot_edges)]
    is_atypical = is_hidden | frames_in(passing, len(timeline))
    is_atypical |= _for_each_frame(is_poor, is_settling & is_calm, samples)
    return Outline(
        shot_starts=shot_starts,
        shot_seconds=np.diff(timeline.edges[shot_edges]),
        events=events,
        views=find_views(samples, shots, clarity, is_usable),
        is_atypical=is_atypical,
        samples=samples,
        miniatures=miniatures,
    )


def _events_and_changes(
    scan: Scan, samples: Samples, miniatures: Miniatures, timeline: Timeline
) -> tuple[list[Detection], Changes]:
    """Find the two in turns, as each explains some of what would pass for the other."""
    transients = find_transients(scan, samples, timeline)
    flashing = frames_in(filter(_hides_the_scene, transients), len(timeline))
    cuts = find_cuts(scan, miniatures, timeline, flashing)
    changes = _as_changes(cuts.wide, samples)

    is_explained = _explained(changes, flashing[samples.frames])
    slides = _by_frame(find_slide_changes(samples, is_explained), samples, scan)
    events = detect_events(
        transients, scan, samples, timeline, cuts=cuts.wide, slide_changes=list(slides)
    )

    clear = [event for event in events if event.is_clear]
    local_changes = slides | _jump_cuts(cuts, samples, _explained(slides, is_explained))
    changes |= _not_made_by(clear, local_changes, samples)

    is_explained |= _explained(changes, frames_in(clear, len(timeline))[samples.frames])
    return events, changes | _by_frame(find_dissolves(samples, is_explained), samples, scan)


def _hides_the_scene(found: Detection) -> bool:
    return (found.is_clear or found.is_blank) and not found.is_local


def _as_changes(cuts: Indices, samples: Samples) -> Changes:
    afters = np.searchsorted(samples.frames, cuts).tolist()
    return {cut: Change(after - 1, after) for cut, after in zip(cuts.tolist(), afters, strict=True)}


def _by_frame(found: list[Change], samples: Samples, scan: Scan) -> Changes:
    return {first_frame(change, samples, scan.miniatures): change for change in found}


def _jump_cuts(cuts: Cuts, samples: Samples, is_explained: Mask) -> Changes:
    narrow = _as_changes(cuts.narrow, samples)
    return {frame: change for frame, change in narrow.items() if not is_explained[change.after]}


def _explained(changes: Changes, already: Mask) -> Mask:
    """Add these changes to the samples whose difference from the one before has a known cause."""
    is_explained = already.copy()
    for change in changes.values():
        is_explained[change.before + 1 : change.after + 1] = True
    return is_explained


def _not_made_by(events: list[Detection], changes: Changes, samples: Samples) -> Changes:
    """Drop each change that is an event's coming or going, or its moving on after a pause."""
    frames = np.array(list(changes), np.intp)
    kept = dict(changes)
    for event in events:
        inward = np.minimum(frames - event.first, event.last - frames)  # from the nearer end
        for place in np.flatnonzero(inward >= -EVENT_EDGE_FRAMES):
            frame = int(frames[place])
            is_at_edge = inward[place] <= EVENT_EDGE_FRAMES
            if is_at_edge or extent(changes[frame], samples) < MOVE_AREAS * area(event.box):
                kept.pop(frame, None)
    return kept


def _shots(changes: Changes, samples: Samples) -> tuple[Indices, Mask]:
    """Return where shots start, and the samples in mid-change or before a build's last step."""
    starts = [0]
    previous = 0  # the frame of the last change, which may have been a build
    is_unfinished = np.zeros(len(samples), bool)
    for frame, change in sorted(changes.items()):
        is_unfinished[change.before + 1 : change.after] = True
        was_brief = len(samples.within(previous, frame - 1)) <= LOADING_SAMPLES
        if is_build(change, samples, was_brief=was_brief):
            is_unfinished[samples.within(starts[-1], frame - 1)] = True
        else:
            starts.append(frame)
        previous = frame
    return np.array(starts), is_unfinished


def _usable(shots: Indices, is_hidden: Mask, is_second_best: Mask) -> Mask:
    """Say which samples may be views. The second best serve a shot that has no others."""
    is_best = ~is_hidden & ~is_second_best
    has_best = np.bincount(shots, is_best)[shots] > 0
    is_usable = np.where(has_best, is_best, ~is_hidden)
    return is_usable if is_usable.any() else np.ones_like(is_usable)


def _fills_its_shot(event: Detection, shot_edges: Indices) -> bool:
    end = np.searchsorted(shot_edges, event.best, side="right")
    return bool(event.last - event.first > (shot_edges[end] - shot_edges[end - 1]) / 2)


def _for_each_frame(is_poor: Mask, is_settling: Mask, samples: Samples) -> Mask:
    """A frame between two samples is poor if the later one is, or if the step is settling."""
    frames = np.arange(samples.frames[-1] + 1)
    later = np.searchsorted(samples.frames, frames)
    is_between = samples.frames[later] != frames
    return np.asarray(is_poor[later] | (is_between & is_settling[later - 1]))
