"""Changes of shot that are no hard cut: a new slide, another screen, a dissolve."""

from typing import NamedTuple

import numpy as np

from ..video import Indices, Pixels
from .boxes import area, bounding_box
from .contrast import HALO_PIXELS, HALO_SHARE, content, distances, widen
from .likeness import (
    NOISE_LEVEL,
    NOTICED_PIXELS,
    Mask,
    changed_pixels,
    tolerance,
    whole_difference,
)
from .samples import SAMPLES_PER_SECOND, Samples, chunks

SLIDE_CHANGE_LENGTHS = (1, 2, 5)  # in samples: at once, a quick wipe, and a fade of a second
STILL_LEVEL = 3  # of a contrast map, from one sample to the next

DISSOLVE_DIFFERENCE = 0.5
DISSOLVE_COLOURS = 0.09  # the colour distance without which that cannot be reached
DISSOLVE_RATIO = 3  # over the change in the second before it and the second after

LOST_DETAIL, REMOVED_PIXELS = 0.15, 1  # a build takes that much detail from no more pixels
KEPT_SHARE = 0.6  # and leaves this much of the content as it was


class Change(NamedTuple):
    """The last sample of one picture, and the first of the next."""

    before: int
    after: int


def find_slide_changes(samples: Samples, is_explained: Mask) -> list[Change]:
    """Find where still pixels change and are then still again, if nothing else explains it."""
    is_free = ~is_explained
    found = []
    for length in SLIDE_CHANGE_LENGTHS:
        is_near_stirring = np.convolve(samples.stirring, np.ones(length))[length - 1 :] > 0
        befores = 1 + np.flatnonzero(is_near_stirring[1 : -length - 1])  # with a sample each side
        befores = befores[samples.are_calm(befores)]
        counts = np.concatenate([_settled_pixels(samples, c, c + length) for c in chunks(befores)])
        for number in np.argsort(-counts, kind="stable")[: np.sum(counts >= NOTICED_PIXELS)]:
            before = int(befores[number])
            steps = slice(before + 1, before + length + 1)
            if is_free[steps].all():
                found.append(Change(before, before + length))
                is_free[steps] = False
    return found


def _settled_pixels(samples: Samples, before: Indices, after: Indices) -> Indices:
    """Count the pixels that differ between two samples, and are still just outside them."""
    if not len(before):
        return before
    old, new = samples.maps(before), samples.maps(after)
    motion = np.maximum(
        distances(samples.maps(before - 1), old),
        distances(new, samples.maps(after + 1)),
    )
    is_still = widen(motion, 1) <= STILL_LEVEL
    shown = np.maximum(content(old), content(new))
    light_change = samples.light(samples.frames[after]) - samples.light(samples.frames[before])
    allowed = tolerance(shown, samples.usual_change(before), light_change)
    is_changed = distances(old, new) > allowed + HALO_SHARE * widen(motion, HALO_PIXELS)
    return np.asarray((is_still & is_changed).sum(axis=(1, 2)))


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


def is_build(change: Change, samples: Samples, *, was_brief: bool) -> bool:
    """Say whether all that was on screen stays, as when a slide gains a line or a page loads.

    A picture that was brief may also lose a little, such as a placeholder or a spinner.
    """
    is_steady = samples.usual_change([change.before])[0] <= 1
    if is_steady.mean() < 0.5:
        return False
    old, new = samples.maps([change.before, change.after])
    # Detail is the one channel that an addition nearby leaves alone.
    detail_lost = old[..., 3] * np.float32(1 - LOST_DETAIL) - new[..., 3]
    detail_gained = new[..., 3] * np.float32(1 - LOST_DETAIL) - old[..., 3]
    removed = np.count_nonzero(is_steady & (detail_lost > NOISE_LEVEL))
    added = np.count_nonzero(is_steady & (detail_gained > NOISE_LEVEL))
    if removed > REMOVED_PIXELS + (added / 2 if was_brief else 0):
        return False
    shown = content(old[None])[0] * is_steady
    stays = distances(old[None], new[None])[0] <= NOISE_LEVEL + shown // 3
    return bool(shown[stays].sum() > KEPT_SHARE / (2 if was_brief else 1) * shown.sum())


def extent(change: Change, samples: Samples) -> float:
    """Return the area of the box around all that a change changes, as a share of the picture."""
    changed = changed_pixels(samples.looks([change.before]), samples.looks([change.after]))[0]
    return area(bounding_box(changed))


def first_frame(change: Change, samples: Samples, miniatures: Pixels) -> int:
    """Return the frame of a change from which the picture is more the new than the old."""
    before, after = samples.frames[list(change)]
    usual = samples.usual_change([change.before])[0, ::2, ::2, None]  # at the miniatures' size
    pictures = miniatures[before : after + 1] / (1 + usual.astype(np.float32))
    progress = np.einsum("tijc,ijc->t", pictures[1:] - pictures[0], pictures[-1] - pictures[0])
    return int(before + 1 + np.argmax(progress >= progress[-1] / 2))
