"""Views: the few frames that may stand for a shot, each the clearest of its stretch of time."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..video import Indices
from .likeness import Looks, Mask
from .samples import SAMPLES_PER_SECOND, Samples
from .thumbnails import Floats

STRETCH_SECONDS = 1.0
MOST_EVEN_STRETCHES = 100  # a longer video gets longer ones
STIRRED_PIXELS = 40  # a stretch also ends once this many still pixels have changed
EDGE_CLARITY = 0.9  # a shot's first and last samples may hold a trace of its neighbour
OFF_CENTRE = 0.01  # of views that are as good, the one in the middle of its shot is the main one
SETTLING_RATIO = 8  # over the stillest step within a second
UNCLEAR = 0.6  # of the clearest sample within a second


@dataclass(frozen=True, eq=False)
class Views:
    """Every array has a row for each view, in order of time."""

    frames: Indices
    looks: Looks
    clarity: Floats  # 1 for the clearest of its shot
    is_main: Mask  # the one that shows its shot best


def measure_clarity(samples: Samples, shots: Indices) -> Floats:
    """Score samples by how much they show, less how quickly that is changing.

    A still one scores its richness. One that changes by its richness at each step scores half.
    """
    after = np.where(np.diff(shots, append=-1), np.nan, samples.motion)  # a cut is not motion
    before = np.append(np.nan, after[:-1])
    is_at_edge = np.isnan(before + after)
    motion = np.where(is_at_edge, np.nan_to_num(np.fmin(before, after)), (before + after) / 2)
    richness = samples.richness + 0.1
    clarity = richness / (1 + motion / richness) * np.where(is_at_edge, EDGE_CLARITY, 1)
    return np.asarray(clarity, np.float32)


def are_unclear(clarity: Floats, shots: Indices) -> Mask:
    """Say which samples have a much clearer one of the same shot within a second."""

    def nearby(values: Floats | Indices) -> Floats | Indices:
        padded = np.pad(values, SAMPLES_PER_SECOND, mode="edge")
        return sliding_window_view(padded, 2 * SAMPLES_PER_SECOND + 1)

    clearest = (nearby(clarity) * (nearby(shots) == shots[:, None])).max(axis=1)
    return np.asarray(clarity < UNCLEAR * clearest)


def are_settling(samples: Samples) -> Mask:
    """Say which steps between samples move, where the picture is still within a second."""
    padded = np.pad(samples.motion, SAMPLES_PER_SECOND, mode="edge")
    stillest = sliding_window_view(padded, 2 * SAMPLES_PER_SECOND + 1).min(axis=1)
    return np.asarray(samples.motion > 1 + SETTLING_RATIO * stillest)


def find_views(samples: Samples, shots: Indices, clarity: Floats, is_usable: Mask) -> Views:
    """Cut each shot into stretches, and take the clearest usable sample of each."""
    stretches = _stretches(samples, shots)
    usable = np.flatnonzero(is_usable)
    places = usable[_best_of_each(stretches[usable], clarity[usable])]
    places = places[np.unique(samples.frames[places], return_index=True)[1]]
    looks = samples.looks(places)

    _, starts, groups = np.unique(shots[places], return_index=True, return_inverse=True)
    lengths = np.bincount(stretches)[stretches[places]].astype(np.float32)

    def likeness_to_shot(vectors: Floats) -> Floats:
        sums = np.add.reduceat(vectors * lengths[:, None], starts)
        means = sums / np.add.reduceat(lengths, starts)[:, None]
        return np.asarray((1 + np.einsum("ti,ti->t", vectors, means[groups])) / 2)

    typicality = likeness_to_shot(looks.colours) ** 4 * likeness_to_shot(looks.layouts) ** 2
    first, stop = np.searchsorted(shots, [shots[places], shots[places] + 1])
    typicality *= 1 - OFF_CENTRE * np.abs((places - first) / (stop - first) - 0.5)
    is_main = np.zeros(len(places), bool)
    is_main[_best_of_each(groups, clarity[places] * typicality)] = True
    clearest = np.maximum.reduceat(clarity[places], starts)[groups]
    return Views(
        samples.frames[places], looks, (clarity[places] / clearest).astype(np.float32), is_main
    )


def _stretches(samples: Samples, shots: Indices) -> Indices:
    """Give each sample its stretch's number. Time, stirring and a new shot all move it on."""
    length = max(STRETCH_SECONDS * SAMPLES_PER_SECOND, len(samples) / MOST_EVEN_STRETCHES)
    stirred = np.minimum(samples.stirring / STIRRED_PIXELS, 1 / SAMPLES_PER_SECOND)
    progress = np.arange(len(samples)) / length + np.cumsum(stirred) - stirred
    return np.asarray(progress.astype(np.intp) + shots)


def _best_of_each(groups: Indices, scores: Floats) -> Indices:
    """Return the place of each group's highest score. The groups' numbers never fall."""
    order = np.lexsort((-scores, groups))
    return order[np.flatnonzero(np.diff(groups, prepend=-1))]
