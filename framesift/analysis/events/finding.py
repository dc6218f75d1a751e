"""One list of events from the three detectors."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...video import Indices, Timeline
from ..likeness import NOTICED_PIXELS, changed_pixels
from ..samples import SAMPLES_PER_SECOND, Samples
from ..scan import Scan
from .detection import FAINT_EVIDENCE, Detection
from .doubts import (
    doubt_familiar,
    doubt_recurring,
    doubt_unreturned,
    is_an_absence,
    mark_blanks,
)
from .merging import merge
from .overlays import find_overlays
from .passers import find_passers

# Captions last for seconds, so recurring says more against an overlay than against a flash.
RECURRING_TRANSIENT, RECURRING_OVERLAY = 1.2, 2.2
# What lasts, but with less evidence than this, is left to the views of its shot.
FAINT_OVERLAY, FAINT_PASSER = 0.0, -1.5
LONGEST_INSERT_SECONDS = 8  # on a still picture, what stays longer is another slide


def find_transients(scan: Scan, samples: Samples, timeline: Timeline) -> list[Detection]:
    """Return one detection for each brief thing that the scan saw. Cuts are told from these."""
    distinct = merge(mark_blanks(scan.transients, samples))
    return doubt_recurring(distinct, scan.jumps, timeline, RECURRING_TRANSIENT)


def detect_events(
    transients: Sequence[Detection],
    scan: Scan,
    samples: Samples,
    timeline: Timeline,
    *,
    cuts: Indices,
    slide_changes: Sequence[int],
) -> list[Detection]:
    """Return a detection for each thing that comes and goes, likeliest first."""
    changes = np.concatenate([[0], cuts, slide_changes, [len(timeline)]])

    def sifted(detections: Iterable[Detection], least: float) -> list[Detection]:
        likely = [found for found in detections if found.evidence >= least]
        likely = [found for found in likely if not _is_a_slide(found, changes, samples)]
        likely = [found for found in likely if not is_an_absence(found, samples)]
        doubted = (doubt_unreturned(found, samples, scan.miniatures) for found in likely)
        return [found for found in doubted if found.evidence >= least]

    overlays = list(find_overlays(scan.jumps, samples, timeline))
    overlays = doubt_recurring(overlays, scan.jumps, timeline, RECURRING_OVERLAY)
    distinct = merge(
        sifted(transients, FAINT_EVIDENCE)
        + sifted(overlays, FAINT_OVERLAY)
        + sifted(find_passers(samples, cuts), FAINT_PASSER)
    )
    events = [f for f in doubt_familiar(distinct, samples) if f.evidence >= FAINT_EVIDENCE]
    return sorted(events, key=lambda found: -found.evidence)


def _is_a_slide(found: Detection, changes: Indices, samples: Samples) -> bool:
    """Say whether it lasts from one change of picture to the next, and no quick return follows."""
    start, stop = np.searchsorted(samples.frames, [found.first, found.last + 1])
    earliest, latest = samples.frames.take([start - 2, stop + 1], mode="clip")
    begins = ((changes > earliest) & (changes <= found.first + 1)).any()
    ends = ((changes >= found.last) & (changes <= latest + 1)).any()
    if not (found.is_local and begins and ends and samples.are_calm([max(start - 1, 0)])[0]):
        return False
    if stop - start > LONGEST_INSERT_SECONDS * SAMPLES_PER_SECOND:
        return True
    changed = changed_pixels(samples.looks([start - 1]), samples.looks([stop]))
    return bool(changed.sum() >= NOTICED_PIXELS)
