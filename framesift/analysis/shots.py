"""Changes of shot that are no hard cut: a new slide, another screen, a dissolve."""

from typing import NamedTuple

import numpy as np

from ..video import Pixels
from .contrast import distances, widen
from .likeness import (
    NOISE_LEVEL,
    NOTICED_PIXELS,
    Mask,
    changed_pixels,
    whole_difference,
)
from .samples import SAMPLES_PER_SECOND, Samples, chunks

STIRRING_PIXELS = 4  # a step in which this many change is part of a slide's change
LONGEST_SLIDE_CHANGE = round(1.5 * SAMPLES_PER_SECOND)
STILL_SHARE = 0.7  # of the pixels that change, which must be still before and after

DISSOLVE_DIFFERENCE = 0.5
DISSOLVE_COLOURS = 0.09  # the colour distance without which that cannot be reached
DISSOLVE_RATIO = 3  # over the change in the second before it and the second after

REMOVED_SHARE = 0.2  # a build takes away a few pixels at most, and no more of those it changes
KEPT_SHARE = 0.6  # and leaves this much of the content as it was


class Change(NamedTuple):
    """The last sample of one picture, and the first of the next."""

    before: int
    after: int


def find_slide_changes(samples: Samples, is_explained: Mask) -> list[Change]:
    """Find where still pixels change quickly and are then still again, if nothing explains it."""
    edges = np.flatnonzero(np.diff(samples.stirring >= STIRRING_PIXELS, prepend=False))
    return [
        change
        for change in map(Change, edges[::2].tolist(), edges[1::2].tolist())
        if change.after - change.before <= LONGEST_SLIDE_CHANGE
        and not is_explained[change.before + 1 : change.after + 1].any()
        and _is_still_around(change, samples)
    ]


def _is_still_around(change: Change, samples: Samples) -> bool:
    looks = samples.looks([change.before - 1, change.before, change.after, change.after + 1])
    motion = distances(looks.maps[::2], looks.maps[1::2]).max(axis=0, keepdims=True)
    changed = changed_pixels(looks[[1]], looks[[2]])
    still = changed & (widen(motion, 1) <= NOISE_LEVEL / 2)
    return bool(still.sum() >= max(NOTICED_PIXELS, STILL_SHARE * changed.sum()))


def find_dissolves(samples: Samples, is_explained: Mask) -> list[Change]:
    """Find where two seconds change the whole picture far more than those before and after do."""
    second = SAMPLES_PER_SECOND
    explained_before = np.append(0, is_explained.cumsum())
    margins: dict[int, float] = {}
    for middles in chunks(np.arange(second, len(samples) - second, second // 2)):
        is_free = explained_before[middles + second + 1] == explained_before[middles - second]
        if not is_free.any():
            continue
        overlap = (samples.colours(middles - second) * samples.colours(middles + second)).sum(1)
        likely = middles[is_free & (1 - overlap > DISSOLVE_COLOURS)]
        if not len(likely):
            continue
        earlier, old, new, later = (samples.looks(likely + n * second) for n in (-2, -1, 1, 2))
        across = whole_difference(old, new)
        beside = np.maximum(whole_difference(earlier, old), whole_difference(new, later))
        margin = across - DISSOLVE_RATIO * beside
        is_dissolve = (margin > 0) & (across > DISSOLVE_DIFFERENCE)
        margins.update(zip(likely[is_dissolve].tolist(), margin[is_dissolve].tolist(), strict=True))

    found: list[int] = []
    for middle in sorted(margins, key=margins.__getitem__, reverse=True):
        if all(abs(middle - other) > 2 * second for other in found):
            found.append(middle)
    return [Change(middle - second, middle + second) for middle in found]


def is_build(change: Change, samples: Samples) -> bool:
    """Say whether all that was on screen stays, as when a slide gains a line or a page loads."""
    is_steady = samples.usual_change([change.before]) <= 1
    if is_steady.mean() < 0.5:
        return False
    old = samples.looks([change.before])
    new = samples.looks([change.after])
    changed = changed_pixels(old, new)
    removed = np.count_nonzero(changed & (old.content > new.content))
    if removed > min(NOTICED_PIXELS / 2, REMOVED_SHARE * changed.sum()):
        return False
    stays = distances(old.maps, new.maps) <= NOISE_LEVEL + old.content // 3
    return bool(old.content[is_steady & stays].sum() > KEPT_SHARE * old.content[is_steady].sum())


def first_frame(change: Change, samples: Samples, miniatures: Pixels) -> int:
    """Return the frame of a change from which the picture is more the new than the old."""
    before, after = samples.frames[list(change)]
    usual = samples.usual_change([change.before])[0, ::2, ::2, None]  # at the miniatures' size
    pictures = miniatures[before : after + 1] / (1 + usual.astype(np.float32))
    progress = np.einsum("tijc,ijc->t", pictures[1:] - pictures[0], pictures[-1] - pictures[0])
    return int(before + 1 + np.argmax(progress >= progress[-1] / 2))
