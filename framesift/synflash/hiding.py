"""Writing a copy of a video with flashes in it."""

import os
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from PIL import Image

from ..analysis import Video
from ..errors import InputError
from ..progress import report
from ..video import Timeline, VideoFile, write_h264
from .inserts import Hidden, Insert, composite
from .lettering import caption
from .patterns import CLEAR_CONTRAST, PATTERNS, Content
from .pictures import Picture, open_picture, plain_ground

USUAL_WORDS = "Call 555 0100 now"

SomePicture = TypeVar("SomePicture", bound=Picture)


@dataclass(frozen=True)
class Flash(Generic[SomePicture]):
    """Something to hide, and when and how. The fields are the arguments of `hide`."""

    picture: SomePicture
    at_seconds: float
    frames: int
    pattern: str
    words: str
    seed: int

    def span_in(self, timeline: Timeline) -> range:
        """Return the frames that it is painted on.

        Raises:
            InputError: The video has no such time, or fewer frames.
        """
        if not 1 <= self.frames <= len(timeline):
            raise InputError(f"frames must be from 1 to {len(timeline)}, got {self.frames!r}")
        if not 0 <= self.at_seconds <= timeline.duration:
            raise InputError(
                f"at_seconds must be from 0 to {timeline.duration:g}, got {self.at_seconds!r}"
            )
        first = min(int(timeline.frame_at(self.at_seconds)), len(timeline) - self.frames)
        return range(first, first + self.frames)


def hide(
    video: str | os.PathLike[str] | Video,
    *,
    picture: Picture,
    out: str | os.PathLike[str],
    at_seconds: float,
    frames: int = 3,
    pattern: str = "cut",
    words: str = USUAL_WORDS,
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
        InputError: An argument is out of range, the picture cannot be read, `out` is an input, or
            the insert could not be seen, as when it is black on black.
        VideoError: The video cannot be read.
    """
    video = video if isinstance(video, Video) else Video(video)
    [hidden] = hide_all(video, [Flash(picture, at_seconds, frames, pattern, words, seed)], out)
    return hidden


def hide_all(
    video: Video, flashes: Sequence[Flash[Any]], out: str | os.PathLike[str]
) -> list[Hidden]:
    """Like `hide`, for one or more flashes that share no frame. The video is encoded only once."""
    for flash in flashes:
        _check_is_no_input(Path(out), video, flash.picture)
    size = video.header.size
    inserts = [_plan(flash, video) for flash in flashes]
    truths = [
        replace(insert.truth(size, beside=inserts), shown=_shares_seen(insert, video))
        for insert in inserts
    ]
    for flash, truth in zip(flashes, truths, strict=True):
        if not truth.clear_frames:
            raise InputError(
                f"The flash could not be seen at {flash.at_seconds:g} s, as it looks just like "
                "the video there. Choose another picture, pattern or time."
            )
    pictures = (frame.pixels(size) for frame in video.source.frames())
    painted = composite(pictures, inserts, seed=str(flashes[0].seed))
    write_h264(out, painted, video.timeline, size=size, crf=20)
    return truths


def _plan(flash: Flash[Any], video: Video) -> Insert:
    if flash.pattern not in PATTERNS:
        raise InputError(f"pattern must be one of {', '.join(PATTERNS)}; got {flash.pattern!r}")
    picture = open_picture(flash.picture)
    # A person will look for this one, so it is plainer to see than those of the benchmark.
    content = Content(
        picture,
        flash.words,
        lettering=caption,
        ground=plain_ground(picture),
        faintest=CLEAR_CONTRAST,
    )
    span = flash.span_in(video.timeline)
    whole_frame = 0, 0, *video.header.size
    return Insert.plan(flash.pattern, content, span, whole_frame, random.Random(flash.seed))


def _shares_seen(insert: Insert, video: Video) -> tuple[float, ...]:
    """Return the share of it that each of its frames shows, or 0 where it looks like the video."""
    shares = []
    for step, frame in enumerate(video.source.frames_at(insert.frames)):
        report("Checking that the flash can be seen", step, len(insert.frames))
        is_visible = insert.is_visible_on(frame.pixels(video.header.size), insert.first + step)
        shares.append(insert.effect.shown[step] if is_visible else 0.0)
    return tuple(shares)


def _check_is_no_input(out: Path, video: Video, picture: Picture) -> None:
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
