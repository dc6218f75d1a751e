"""Painting inserts into a stream of frames, with frame-exact truth."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2

from ..analysis import Box
from ..video import Pixels, Size
from .patterns import PATTERNS, Content, Effect, Rect, add_border, box_of, inside_border

CLEAR_SHARE = 0.8  # a frame that shows this much of an insert shows it clearly
# An insert can be seen if it moves this share of the pixels in its box by this many levels.
VISIBLE_SHARE = 0.002
VISIBLE_LEVELS = 16


@dataclass(frozen=True)
class Hidden:
    """The truth about an insert: the frames that hold any of it, and where.

    Attributes:
        pattern: Its name in `PATTERNS`.
        first: The index of its first frame.
        shown: The share of it that each of its frames shows, from 0 to 1. `hide` gives 0 for a
            frame in which it cannot be told from the video.
        box: Left, top, right and bottom of all that it covers, as shares of the frame.
    """

    pattern: str
    first: int
    shown: tuple[float, ...]
    box: Box

    @property
    def frames(self) -> range:
        """The frames that hold any of it."""
        return range(self.first, self.first + len(self.shown))

    @property
    def clear_frames(self) -> list[int]:
        """The frames that show at least 80% of it."""
        return [self.first + step for step, share in enumerate(self.shown) if share >= CLEAR_SHARE]

    def is_caught_by(self, indices: Iterable[int]) -> bool:
        """Say whether any of these frames shows it clearly, as evaluation's clear recall does."""
        return not set(self.clear_frames).isdisjoint(indices)

    def is_glimpsed_by(self, indices: Iterable[int]) -> bool:
        """Say whether the best of these frames shows some of it, but too little for a catch."""
        shares = [self.shown[index - self.first] for index in indices if index in self.frames]
        return 0 < max(shares, default=0) < CLEAR_SHARE


@dataclass(frozen=True)
class Insert:
    """An effect, placed in time and in the part of the frame that holds the picture."""

    pattern: str
    first: int
    region: Rect
    effect: Effect

    @classmethod
    def plan(
        cls, pattern: str, content: Content, frames: range, region: Rect, rng: random.Random
    ) -> "Insert":
        """Make a pattern ready to fill `frames`, inside `region`."""
        left, top, right, bottom = region
        size = right - left, bottom - top
        effect = PATTERNS[pattern].prepare(content, size, len(frames), rng)
        return cls(pattern, frames.start, region, effect)

    @property
    def frames(self) -> range:
        return range(self.first, self.first + len(self.effect.shown))

    def painted_on(self, frame: Pixels, index: int) -> Pixels:
        """Return a copy of the video's frame `index`, which is one of `frames`, with it in."""
        left, top, right, bottom = self.region
        painted = frame.copy()
        self.effect.paint(painted[top:bottom, left:right], index - self.first)
        return painted

    def is_visible_on(self, frame: Pixels, index: int) -> bool:
        """Say whether painting it makes a difference that one can see. Black on black does not."""
        change = cv2.absdiff(self.painted_on(frame, index), frame).max(axis=2)
        left, top, right, bottom = self.effect.rect
        area = (right - left) * (bottom - top)
        return bool((change >= VISIBLE_LEVELS).sum() >= VISIBLE_SHARE * area)

    def truth(self, size: Size, *, beside: Sequence["Insert"] = ()) -> Hidden:
        """Say where it lands in a finished frame of this size, `beside` the video's others."""
        x, y = self.region[:2]
        left, top, right, bottom = self.effect.rect
        rect = x + left, y + top, x + right, y + bottom
        if _has_border([self, *beside]):
            rect = inside_border(rect, size)
        return Hidden(self.pattern, self.first, tuple(self.effect.shown), box_of(rect, size))


def composite(frames: Iterable[Pixels], inserts: Sequence[Insert], seed: str) -> Iterator[Pixels]:
    """Yield the frames with the inserts painted in. `seed` colours any flickering border."""
    rng = random.Random(seed)
    flickers = _has_border(inserts)
    for index, frame in enumerate(frames):
        for insert in inserts:
            if index in insert.frames:
                frame = insert.painted_on(frame, index)
        yield add_border(frame, rng) if flickers else frame


def _has_border(inserts: Sequence[Insert]) -> bool:
    return any(PATTERNS[insert.pattern].flickers for insert in inserts)
