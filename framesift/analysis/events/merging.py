"""One detection for each thing, where several were made of it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..boxes import box_slices, overlap, union
from ..contrast import unit_vectors
from .detection import Detection
from .evidence import Transient
from .overlays import Overlay
from .passers import Visit

BLANK_PRECEDENCE = -1.5
SAME_PLACE = 0.3  # of the smaller box
SAME_PICTURE = 0.3  # the correlation that a step of a wipe or a fade has with its fullest frame
OTHER_LENGTH = 4  # times as long, and as many frames more


def merge(detections: Iterable[Detection]) -> list[Detection]:
    """Keep the likeliest detection of each thing. The steps of a wipe or a fade widen it."""
    ordered = sorted(detections, key=_precedence, reverse=True)
    kept: list[Detection] = []
    spans = np.zeros((len(ordered), 2), np.intp)  # of those kept
    for found in ordered:
        firsts, lasts = spans[: len(kept)].T
        touching = np.flatnonzero((firsts <= found.last + 1) & (lasts >= found.first - 1))
        same = [place for place in touching if _is_part_of(found, kept[place])]
        if not same:
            spans[len(kept)] = found.first, found.last
            kept.append(found)
        elif len(same) == 1 and _is_a_step_of(found, kept[same[0]]):
            wider = _widened(kept[same[0]], found)
            kept[same[0]] = wider
            spans[same[0]] = wider.first, wider.last
        elif len(same) == 1 and _is_more_exact(found, kept[same[0]]):
            kept[same[0]] = replace(found, evidence=kept[same[0]].evidence)
            spans[same[0]] = found.first, found.last
    return kept


def _precedence(found: Detection) -> float:
    """Hold blank ones back, so that a picture between two black frames is not lost to them."""
    return min(found.evidence, BLANK_PRECEDENCE) if found.is_blank else found.evidence


def _is_part_of(found: Detection, event: Detection) -> bool:
    """Say whether a detection adds nothing to a likelier one that it touches in time."""
    if overlap(found.box, event.box) < SAME_PLACE:
        return False
    if found.is_blank:  # a black frame at the start of a wipe
        return event.is_clear or not _outlasts(event, found)
    if not found.is_clear:  # but a long doubt does not swallow a short one, nor a caption a flash
        return not _outlasts(event, found) or (event.is_clear and event.is_local == found.is_local)
    if found.is_local != event.is_local and (_outlasts(event, found) or _outlasts(found, event)):
        return False  # a whole-frame flash while a passer-by crosses
    if found.first <= event.best <= found.last:
        return True  # the likelier one's frame shows it anyway
    # What is left is the first step of a wipe, or else another picture straight after.
    rows, columns = box_slices(found.box, found.contrast.shape)
    crops = unit_vectors(np.stack([found.contrast, event.contrast])[:, rows, columns])
    return bool(crops[0] @ crops[1] > SAME_PICTURE)


def _outlasts(found: Detection, other: Detection) -> bool:
    return found.last - found.first >= OTHER_LENGTH * (other.last - other.first + 2)


def _is_a_step_of(found: Detection, event: Detection) -> bool:
    are_brief = isinstance(found, Transient) and isinstance(event, Transient)
    return are_brief and found.evidence > 0 and found.first <= event.best <= found.last


def _is_more_exact(found: Detection, event: Detection) -> bool:
    """Say whether two jumps explain what was taken for a visit, which only samples have timed."""
    spans_it = found.first <= event.first and event.last <= found.last
    return isinstance(found, Overlay) and isinstance(event, Visit) and found.is_clear and spans_it


def _widened(event: Detection, other: Detection) -> Detection:
    first = min(event.first, other.first)
    last = max(event.last, other.last)
    return replace(event, first=first, last=last, box=union(event.box, other.box))
