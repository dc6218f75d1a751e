"""A video as four contrast maps a second, with how much each pixel usually changes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..video import Indices, Pixels, Seconds, Timeline
from .contrast import content, distances, unit_vectors, widen
from .likeness import NOISE_LEVEL, USUAL_FACTOR, Looks, Mask, colour_vectors
from .thumbnails import Floats, halve

Places = Indices | Sequence[int]  # samples' numbers

SAMPLES_PER_SECOND = 4
LONGEST_HOLD_SECONDS = 40  # a frame that stays longer counts as if it stayed this long
MOST_REPEATS = 50_000  # in all, so that a time-lapse of days costs about what its frames do
CHUNK_SAMPLES = 256  # worked on at once, which stays in the processor's cache

USUAL_REACH_SECONDS = 12  # on each side
USUAL_STEP_SECONDS = 3
USUAL_QUANTILE = 0.65
USUAL_MARGIN_PIXELS = 2
CALM_LEVEL = 3


def are_sampled(clock: Seconds) -> NDArray[np.bool_]:
    """Say which frames the scan keeps: the first, and the last of each quarter of a second.

    It is the last, because a screen recording stops making frames once the screen has settled.
    """
    quarters = _quarters(clock)
    sampled = np.append(quarters[1:] != quarters[:-1], True)
    sampled[0] = True
    return sampled


def _quarters(seconds: Seconds) -> Seconds:
    return np.floor(seconds * SAMPLES_PER_SECOND + 1e-6)


def chunks(places: Indices) -> list[Indices]:
    return np.split(places, range(CHUNK_SAMPLES, len(places), CHUNK_SAMPLES))


class Samples:
    """The sampled frames at a steady rate: one that is held for a second is there four times.

    Attributes:
        frames: Each sample's frame number.
        richness: How much each shows. It falls in a blur, a fade or a half-loaded screen.
        motion: The mean distance from each to the next.
        stirring: How many pixels that usually keep still change from each to the next.
    """

    def __init__(
        self,
        frames: Indices,
        maps: Pixels,
        miniatures: Pixels,
        histograms: NDArray[np.uint16],
        timeline: Timeline,
    ) -> None:
        held = _quarters(timeline.edges[frames + 1]) - _quarters(timeline.edges[frames])
        most = min(LONGEST_HOLD_SECONDS * SAMPLES_PER_SECOND, MOST_REPEATS // len(frames) + 2)
        repeats = held.clip(1, most).astype(np.intp)
        self._rows = np.arange(len(frames)).repeat(repeats)
        self._maps = maps
        self._miniatures = miniatures
        self._histograms = histograms
        self.frames = frames[self._rows]
        self.shape: tuple[int, int] = maps.shape[1:3]
        self._usual = self._measure_usual_change()

        self.richness = np.empty(len(self), np.float32)
        self.motion = np.empty(len(self), np.float32)
        self.stirring = np.empty(len(self), np.intp)
        for places in chunks(np.arange(len(self))):
            these = self.maps(places)
            steps = distances(these, self.maps(places + 1))
            tolerance = NOISE_LEVEL + USUAL_FACTOR * self.usual_change(places).astype(np.int16)
            self.richness[places] = content(these).mean(axis=(1, 2), dtype=np.float32)
            self.motion[places] = steps.mean(axis=(1, 2), dtype=np.float32)
            self.stirring[places] = (steps > tolerance).sum(axis=(1, 2), dtype=np.uint16)

    def __len__(self) -> int:
        return len(self.frames)

    def within(self, first: int, last: int) -> Indices:
        """Return the places of the samples from one frame to another, both included."""
        return np.arange(*np.searchsorted(self.frames, [first, last + 1]))

    def maps(self, places: Places) -> Pixels:
        """Return these samples' contrast maps. A place beyond either end gives that end's."""
        return self._maps.take(self._rows.take(places, mode="clip"), axis=0)

    def colours(self, places: Places) -> Floats:
        return colour_vectors(self._histograms[self.frames.take(places, mode="clip")])

    def looks(self, places: Places) -> Looks:
        """Describe some samples for comparing."""
        return self.describe(self.frames.take(places, mode="clip"), self.maps(places))

    def describe(self, frames: Indices, maps: Pixels) -> Looks:
        """Describe any frames for comparing, given their contrast maps."""
        return Looks(
            maps=maps,
            content=content(maps),
            usual_change=self.usual_change(np.searchsorted(self.frames, frames)),
            light=self.light(frames),
            layouts=unit_vectors(halve(maps)),
            colours=colour_vectors(self._histograms[frames]),
        )

    def light(self, frames: Indices) -> Floats:
        """Return the logarithm of these frames' mean brightness."""
        return np.asarray(np.log1p(self._miniatures[frames].mean(axis=(1, 2, 3), dtype=np.float32)))

    def are_calm(self, places: Places) -> Mask:
        """Say where most of the picture usually keeps still, as a slide or a screen does."""
        return np.asarray((self.usual_change(places) <= CALM_LEVEL).mean(axis=(1, 2)) > 0.5)

    def usual_change(self, places: Places) -> Pixels:
        """Return how much each pixel, or one near it, changes in most seconds around a sample.

        It is high on a speaker, leaves or running captions, and low on a slide or an empty road.
        """
        steps = np.asarray(places) // (USUAL_STEP_SECONDS * SAMPLES_PER_SECOND)
        return np.asarray(self._usual[steps])

    def _measure_usual_change(self) -> Pixels:
        second = SAMPLES_PER_SECOND
        starts = chunks(np.arange(0, len(self), second))
        changes = np.concatenate([distances(self.maps(s), self.maps(s + second)) for s in starts])
        by_pixel = changes.transpose(1, 2, 0).astype(np.int32, order="C")  # the quickest to sort
        usual = []
        for middle in range(1, len(changes) + 1, USUAL_STEP_SECONDS):
            first = max(0, middle - USUAL_REACH_SECONDS)
            window = np.sort(by_pixel[..., first : middle + USUAL_REACH_SECONDS + 1])
            usual.append(window[..., int(USUAL_QUANTILE * (window.shape[2] - 1))].astype(np.uint8))
        return widen(np.array(usual), USUAL_MARGIN_PIXELS)
