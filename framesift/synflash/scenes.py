"""A short video's background: three clips at one size and rate."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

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
        """Draw up to 10 s from anywhere in a clip, to start at the video's frame `first`."""
        duration = clip.timeline.duration
        length = max(1, min(int(duration * FPS), LONGEST_SCENE_FRAMES))
        start = rng.uniform(0, max(0, duration - length / FPS))
        return cls(clip, start, range(first, first + length))

    @property
    def region(self) -> Rect:
        """The part of the frame that is not black bars."""
        width, height = self.size
        clip_width, clip_height = self.clip.header.size
        scale = min(width / clip_width, height / clip_height)
        left = round((width - clip_width * scale) / 2)
        top = round((height - clip_height * scale) / 2)
        return left, top, width - left, height - top

    def pictures(self) -> Iterator[Pixels]:
        """Yield a picture for each of its frames. A slower clip repeats some of its own."""
        left, top, right, bottom = self.region
        shown = self.clip.timeline.frame_at(self.start_seconds + np.arange(len(self.frames)) / FPS)
        repeats = Counter(shown.tolist())
        for frame, times in zip(self.clip.frames_at(repeats), repeats.values(), strict=True):
            canvas = np.zeros((self.size[1], self.size[0], 3), np.uint8)
            canvas[top:bottom, left:right] = frame.pixels((right - left, bottom - top))
            yield from [canvas] * times
