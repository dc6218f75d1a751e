"""A benchmark video's background: three clips at one size and rate."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..video import Pixels, Size, VideoFile
from .patterns import Rect

FPS = 24
SIZE = (640, 480)
LONGEST_SCENE_FRAMES = 10 * FPS - 1  # so that three stay under 30 s


@dataclass(frozen=True)
class Scene:
    """A stretch of a clip, letterboxed, and the frames of the benchmark video that it fills."""

    clip: VideoFile
    start_seconds: float
    frames: range
    size: Size = SIZE

    @classmethod
    def draw(cls, clip: VideoFile, first: int, rng: random.Random) -> "Scene":
        duration = clip.timeline.duration
        length = max(1, min(int(duration * FPS), LONGEST_SCENE_FRAMES))
        start = rng.uniform(0, max(0, duration - length / FPS))
        return cls(clip, start, range(first, first + length))

    @property
    def region(self) -> Rect:
        """The part of the frame that is not black bars."""
        (width, height), (clip_width, clip_height) = self.size, self.clip.header.size
        scale = min(width / clip_width, height / clip_height)
        left, top = (
            round((width - clip_width * scale) / 2),
            round((height - clip_height * scale) / 2),
        )
        return left, top, width - left, height - top

    def pictures(self) -> Iterator[Pixels]:
        left, top, right, bottom = self.region
        shown = self.clip.timeline.frame_at(self.start_seconds + np.arange(len(self.frames)) / FPS)
        runs = {index: len(list(run)) for index, run in groupby(shown.tolist())}
        for frame, repeats in zip(self.clip.frames_at(runs), runs.values(), strict=True):
            canvas = np.zeros((self.size[1], self.size[0], 3), np.uint8)
            canvas[top:bottom, left:right] = frame.pixels((right - left, bottom - top))
            yield from [canvas] * repeats
