"""Hiding inserts in a stream of frames, with frame-exact truth."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from ..analysis import Box, Video
from ..catching import is_caught
from ..errors import InputError
from ..video import Pixels, Size, Timeline, VideoFile, write_h264
from .patterns import PATTERNS, Content, Effect, Rect, add_border, box_of, inside_border

CLEAR_SHARE = 0.8  # a frame that shows this much of an insert shows it clearly


@dataclass(frozen=True)
class Hidden:
    """The truth about an insert: the frames that hold any of it, and where.

    Attributes:
        pattern: Its name in `PATTERNS`.
        first: The index of its first frame.
        shown: The share of it that each of its frames shows, from 0 to 1.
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
        """Say whether any of these frames holds some of it."""
        return is_caught(self.first, self.frames.stop - 1, indices)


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

    def truth(self, size: Size) -> Hidden:
        """Say where it lands in a finished frame of this size."""
        x, y = self.region[:2]
        left, top, right, bottom = self.effect.rect
        rect = x + left, y + top, x + right, y + bottom
        if PATTERNS[self.pattern].flickers:
            rect = inside_border(rect, size)
        return Hidden(self.pattern, self.first, tuple(self.effect.shown), box_of(rect, size))


def composite(frames: Iterable[Pixels], inserts: Sequence[Insert], seed: str) -> Iterator[Pixels]:
    """Yield the frames with the inserts painted in. `seed` colours any flickering border."""
    rng = random.Random(seed)
    flickers = any(PATTERNS[insert.pattern].flickers for insert in inserts)
    for index, frame in enumerate(frames):
        for insert in inserts:
            step = index - insert.first
            if 0 <= step < len(insert.effect.shown):
                left, top, right, bottom = insert.region
                frame = frame.copy()
                insert.effect.paint(frame[top:bottom, left:right], step)
        yield add_border(frame, rng) if flickers else frame


def open_picture(picture: str | os.PathLike[str] | Image.Image) -> Image.Image:
    """Return a picture upright and in RGB, with white behind any transparency.

    Raises:
        InputError: The file cannot be read as a picture.
    """
    if not isinstance(picture, Image.Image):
        try:
            with Image.open(picture) as opened:
                return open_picture(opened)
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{Path(picture).name} cannot be read as a picture") from error
    if picture.mode.startswith("I;16"):  # converting would clip it to white
        picture = picture.point(lambda level: level / 257)
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def insert_span(timeline: Timeline, at_seconds: float, frames: int) -> range:
    """Return the frames that `hide` would paint.

    Raises:
        InputError: The video has no such time, or fewer frames.
    """
    if not 1 <= frames <= len(timeline):
        raise InputError(f"frames must be from 1 to {len(timeline)}, got {frames!r}")
    if not 0 <= at_seconds <= timeline.duration:
        raise InputError(f"at_seconds must be from 0 to {timeline.duration:g}, got {at_seconds!r}")
    first = min(int(timeline.frame_at(at_seconds)), len(timeline) - frames)
    return range(first, first + frames)


def hide(
    video: str | os.PathLike[str] | Video,
    *,
    picture: str | os.PathLike[str] | Image.Image,
    out: str | os.PathLike[str],
    at_seconds: float,
    frames: int = 3,
    pattern: str = "cut",
    words: str = "Call 555 0100 now",
    seed: int = 0,
) -> Hidden:
    """Write a silent H.264 copy of a video, at its own size and times, with a picture hidden in it.

    Args:
        video: A file, or a `Video`.
        picture: What to hide: a file, or a Pillow image.
        out: The MP4 to write. Any file there is replaced, unless it is the video or the picture.
        at_seconds: The insert starts on the frame that shows then, or earlier if it would not fit.
        frames: How many frames it lasts.
        pattern: How it is hidden: a name in `PATTERNS`.
        words: What the pattern "text" shows in place of the picture.
        seed: Decides what the pattern leaves to chance, such as an inset's place.

    Returns:
        The frames and the box that hold the insert.

    Raises:
        InputError: An argument is out of range, the picture cannot be read, or `out` is an input.
        VideoError: The video cannot be read.
    """
    if pattern not in PATTERNS:
        raise InputError(f"pattern must be one of {', '.join(PATTERNS)}; got {pattern!r}")
    content = Content(open_picture(picture), words)
    video = video if isinstance(video, Video) else Video(video)
    _check_is_no_input(Path(out), video, picture)

    timeline = video.timeline
    size = video.header.size
    span = insert_span(timeline, at_seconds, frames)
    insert = Insert.plan(pattern, content, span, (0, 0, *size), random.Random(seed))
    pictures = (frame.pixels(size) for frame in video.source.frames())
    write_h264(out, composite(pictures, [insert], str(seed)), timeline, size=size, crf=20)
    return insert.truth(size)


def _check_is_no_input(
    out: Path, video: Video, picture: str | os.PathLike[str] | Image.Image
) -> None:
    """Refuse to write over the video or the picture, under any of its names."""
    files = {
        "video": video.source.path if isinstance(video.source, VideoFile) else "",
        # Only an image that Pillow opened from a file has a `filename`.
        "picture": getattr(picture, "filename", "")
        if isinstance(picture, Image.Image)
        else picture,
    }
    for role, file in files.items():
        with suppress(FileNotFoundError):
            if file and out.samefile(file):
                raise InputError(f"out must not be the {role} itself, got {str(out)!r}")
