"""A fixed camera: a still scene under noise and drifting light, which small things cross."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps

from ...analysis import Box
from ...video import Pixels, Size
from ..inserts import CLEAR_SHARE
from ..patterns import box_of
from ..pictures import open_picture
from ..planned import PlannedVideo, steady_timeline
from ..script import span_seconds
from .footage import Footage
from .timing import FPS, SIZE, draw_count, uneven_spans, wander

SCENES_TRIED = 3  # the steadiest is taken, as a frame from a moving camera is blurred
PASSERS = (6, 10)
PASSING_FRAMES = (2 * FPS, 6 * FPS)
SHORTEST_TURN_FRAMES = 10 * FPS  # each passer-by has a stretch of the video to itself
HEIGHT_SHARES = (0.16, 0.36)
SEEN_SHARE = 0.5  # of its width, in view
PAUSE_CHANCE = 0.3
PATHS_TRIED = 6  # it takes the one on which it stands out most, so that a person would see it
LIGHT_DRIFT = (0.06, 0.18)  # the greatest change in brightness, as a share
LIGHT_PERIODS = (40.0, 400.0)
NOISE_LEVELS = (1.5, 4.0)  # standard deviations, of 255


@dataclass(frozen=True)
class Passer:
    """A photograph, cut to a soft oval, that crosses the frame from one side to the other."""

    picture: Pixels
    first: int
    lefts: NDArray[np.intp]  # in each of its frames; beyond the frame's edge at first and last
    top: int

    @classmethod
    def draw(cls, path: Path, turn: range, scene: Pixels, rng: random.Random) -> "Passer":
        height = round(rng.uniform(*HEIGHT_SHARES) * SIZE[1])
        width = 2 * round(rng.uniform(0.25, 0.65) * height)  # even, so that half is whole pixels
        picture = np.asarray(ImageOps.fit(open_picture(path), (width, height)))
        tops = [rng.randint(0, SIZE[1] - height) for _ in range(PATHS_TRIED)]
        top = max(tops, key=lambda top: _contrast(picture, scene[top : top + height]))
        lefts = _crossing(width, rng.randint(*PASSING_FRAMES), rng)
        first = rng.randint(turn.start + FPS, turn.stop - FPS - len(lefts))
        return cls(picture, first, lefts, top)

    @property
    def box(self) -> Box:
        """The band that it crosses."""
        return box_of((0, self.top, SIZE[0], self.top + len(self.picture)), SIZE)

    def frames_showing(self, share: float) -> list[int]:
        """Return the frames in which at least this share of its width is in view."""
        width = self.picture.shape[1]
        in_view = np.minimum(self.lefts + width, SIZE[0]) - np.maximum(self.lefts, 0)
        return [self.first + int(step) for step in np.flatnonzero(in_view >= share * width)]

    def paint(self, canvas: Pixels, index: int) -> None:
        if not 0 <= index - self.first < len(self.lefts):
            return
        height, width = self.picture.shape[:2]
        left = self.lefts[index - self.first]
        under = canvas[self.top : self.top + height, max(left, 0) : left + width]
        in_view = slice(max(-left, 0), SIZE[0] - left)
        opacity = _soft_oval((width, height))[:, in_view]
        under[:] = opacity * self.picture[:, in_view] + (1 - opacity) * under


def fixed_camera(footage: Footage, frames: int, rng: random.Random) -> PlannedVideo:
    """One still scene, and the passers-by, which are scored."""
    shot = max(footage.draw_shots(SCENES_TRIED, rng), key=lambda shot: shot.subject_motion)
    [scene] = shot.play(1, FPS, SIZE)
    paths = footage.library.draw_pictures(draw_count(PASSERS, frames, rng), rng)
    turns = uneven_spans(frames, len(paths), SHORTEST_TURN_FRAMES, rng)
    passers = [Passer.draw(path, turn, scene, rng) for path, turn in zip(paths, turns, strict=True)]
    timeline = steady_timeline(frames, FPS)
    truth = {
        "things": 1 + len(passers),
        "events": [span_seconds(p.frames_showing(SEEN_SHARE), timeline) for p in passers],
        "clear_events": [span_seconds(p.frames_showing(CLEAR_SHARE), timeline) for p in passers],
        "passers": [
            {
                "label": footage.library.labels[path],
                "box": passer.box,
                "width": passer.picture.shape[1] / SIZE[0],
            }
            for path, passer in zip(paths, passers, strict=True)
        ],
        "scenes": [{"clip": shot.clip.name, "seconds": span_seconds(range(frames), timeline)}],
    }
    return PlannedVideo(timeline, SIZE, truth, _film(scene, passers, frames, rng))


def _crossing(width: int, frames: int, rng: random.Random) -> NDArray[np.intp]:
    """Return a thing's left edge in each frame, such that half of it shows for `frames` frames."""
    steps = np.ones(frames - 1)
    if rng.random() < PAUSE_CHANCE:
        pause = rng.randint(frames // 6, frames // 2)
        steps[pause : pause + frames // 3] = 0
    speed = SIZE[0] / steps.sum()
    # Its centre goes from one edge to the other. Before and after, less than half of it shows.
    outside = np.arange(speed, width / 2, speed)
    inside = speed * np.cumsum([0, *steps])
    centres = np.concatenate([-outside[::-1], inside, SIZE[0] + outside])
    lefts = np.clip(np.round(centres - width / 2), 1 - width, SIZE[0] - 1).astype(np.intp)
    return lefts if rng.random() < 0.5 else lefts[::-1]


def _contrast(picture: Pixels, band: Pixels) -> float:
    """Return how far a picture's rows are in colour from a band of the scene, on average."""
    return float(np.abs(band - picture.mean(axis=1, keepdims=True)).mean())


def _soft_oval(size: Size) -> NDArray[np.float64]:
    """Return opacities: 1 inside an oval, falling to 0 over the outer 15% of its radius."""
    xs, ys = np.meshgrid(np.linspace(-1, 1, size[0]), np.linspace(-1, 1, size[1]))
    return np.asarray(np.clip((1 - np.hypot(xs, ys)) / 0.15, 0, 1)[..., None])


def _film(
    scene: Pixels, passers: Sequence[Passer], frames: int, rng: random.Random
) -> Iterator[Pixels]:
    """Yield each frame: the scene and any passer-by, then the light, then the sensor's noise."""
    drift = rng.uniform(*LIGHT_DRIFT)
    brightness = 1 + drift * wander(frames, LIGHT_PERIODS, rng)
    warmth = drift / 4 * wander(frames, LIGHT_PERIODS, rng)
    gains = brightness[:, None] * (1 + warmth[:, None] * [1, 0, -1])  # of red, green and blue
    # Each frame's noise is a window at a random place in one long run, which is far quicker.
    generator = np.random.default_rng(rng.getrandbits(64))
    noise = generator.normal(0, rng.uniform(*NOISE_LEVELS), 4 * scene.size).round().astype(np.int8)
    for index in range(frames):
        picture = scene.copy()
        for passer in passers:
            passer.paint(picture, index)
        lit = cv2.transform(picture, np.diag(gains[index]))
        start = rng.randrange(len(noise) - scene.size)
        grain = noise[start : start + scene.size].reshape(scene.shape)
        yield np.asarray(cv2.add(lit, grain, dtype=cv2.CV_8U), np.uint8)
