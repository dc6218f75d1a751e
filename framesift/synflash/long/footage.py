"""Finding single shots in the user's clips, and playing them at any slower speed."""

import math
import random
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...video import Frame, Pixels, Size, VideoFile, median_interval
from ..library import Library

SURVEY_SECONDS = 30  # of a clip's start: the rest is never decoded
THUMBNAIL_SIZE = (32, 18)
CUT_CHANGE = 8  # the least mean change of a thumbnail's levels, of 255
CUT_RATIO = 2.5  # a cut changes this many times as much as the frames around it
CUT_NEIGHBOURS = 5  # on each side
BLANK_DEVIATION = 10  # a thumbnail whose levels vary less is blank, or deep in a fade
EDGE_SHARE = 0.05  # of a shot, dropped at each end in case it holds a dissolve


@dataclass(frozen=True)
class Shot:
    """Frames of a clip with no cut among them."""

    clip: VideoFile
    frames: range
    fps: float
    subject_motion: float  # high if a part of the picture moves while the rest keeps still

    @property
    def seconds(self) -> float:
        return len(self.frames) / self.fps

    def play(self, count: int, fps: float, size: Size) -> Iterator[Pixels]:
        """Yield `count` pictures, at the shot's own speed or as much slower as makes it last.

        A shot of 60 frames at 30 fps, played at 12 fps, steps 2.5 frames a picture if `count`
        is 24 or less. For 120 pictures it steps 0.5, and so shows each frame twice.
        """
        step = min(self.fps / fps, len(self.frames) / count)
        shown = self.frames.start + (np.arange(count) * step).astype(int)
        repeats = np.bincount(shown).tolist()
        with closing(self.clip.frames()) as frames:
            for times, frame in zip(repeats, frames, strict=False):
                if times:
                    yield from [cropped_to_fill(frame, size)] * times


class Footage:
    """A library's videos. Each is searched for cuts once, when it is first needed."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._shots: dict[Path, Shot | None] = {}
        self._edits: dict[Path, tuple[VideoFile, list[range]]] = {}

    def draw_shots(self, count: int, rng: random.Random) -> list[Shot]:
        """Return the longest shot of each of `count` clips, or of all if there are fewer."""
        clips = rng.sample(self.library.clips, len(self.library.clips))
        shots = list(islice(filter(None, map(self._shot_of, clips)), count))
        if not shots:
            raise InputError("every clip starts blank; the long kinds need real scenes")
        return shots

    def edited(self, number: int) -> tuple[VideoFile, list[range]]:
        """Return one of the edited videos, which take turns, and the frames of its shots."""
        path = self.library.edited[number % len(self.library.edited)]
        if path not in self._edits:
            video = VideoFile(path)
            thumbnails = np.array([frame.pixels(THUMBNAIL_SIZE) for frame in video.frames()])
            self._edits[path] = video, split_at_cuts(thumbnails)
        return self._edits[path]

    def _shot_of(self, path: Path) -> Shot | None:
        if path not in self._shots:
            self._shots[path] = longest_shot(VideoFile(path))
        return self._shots[path]


def longest_shot(clip: VideoFile) -> Shot | None:
    """Find the longest run of frames near a clip's start that has no cut and no blank frame."""
    clock, pictures = [], []
    with closing(clip.frames()) as frames:
        for frame in frames:
            clock.append(frame.pts_seconds)
            pictures.append(frame.pixels(THUMBNAIL_SIZE))
            if clock[-1] - clock[0] >= SURVEY_SECONDS:
                break
    thumbnails = np.array(pictures)
    is_blank = thumbnails.std(axis=(1, 2)).max(axis=1) < BLANK_DEVIATION
    runs = [run for shot in split_at_cuts(thumbnails) for run in _runs_without(is_blank, shot)]
    if not runs:
        return None
    longest = max(runs, key=len)
    edge = int(EDGE_SHARE * len(longest))
    kept = range(longest.start + edge, longest.stop - edge)
    motion = _subject_motion(thumbnails[kept.start : kept.stop])
    return Shot(clip, kept, 1 / median_interval(np.array(clock)), motion)


def split_at_cuts(thumbnails: Pixels) -> list[range]:
    """Return the frames of each shot. A cut is a large change that stands alone."""
    changes = [float(cv2.absdiff(before, after).mean()) for before, after in pairwise(thumbnails)]
    cuts = []
    for index, change in enumerate(changes):
        nearby = sorted(changes[max(0, index - CUT_NEIGHBOURS) : index + CUT_NEIGHBOURS + 1])
        # The largest is the cut itself, and the second may be another cut.
        usual = nearby[-3] if len(nearby) >= 3 else 0
        if change >= max(CUT_CHANGE, CUT_RATIO * usual):
            cuts.append(index + 1)
    return [range(start, stop) for start, stop in pairwise([0, *cuts, len(thumbnails)])]


def cropped_to_fill(frame: Frame, size: Size) -> Pixels:
    """Scale a frame to cover `size`, and keep its middle."""
    width, height = size
    scale = max(width / frame.size[0], height / frame.size[1])
    pixels = frame.pixels((math.ceil(frame.size[0] * scale), math.ceil(frame.size[1] * scale)))
    top = (pixels.shape[0] - height) // 2
    left = (pixels.shape[1] - width) // 2
    return np.ascontiguousarray(pixels[top : top + height, left : left + width])


def _runs_without(is_blank: NDArray[np.bool_], frames: range) -> list[range]:
    blanks = [index for index in frames if is_blank[index]]
    bounds = pairwise([frames.start - 1, *blanks, frames.stop])
    return [range(before + 1, after) for before, after in bounds if after > before + 1]


def _subject_motion(thumbnails: Pixels) -> float:
    """Compare how much the liveliest pixels vary with how much the stillest do."""
    stillest, liveliest = np.percentile(thumbnails.std(axis=0), [30, 90])
    return float(liveliest / (stillest + 2))  # 2 levels of noise, so that a frozen shot scores 0
