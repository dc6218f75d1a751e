"""The form "Hide a flash", and the copy of an open video that holds the flashes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ...synflash import Hidden
from ...synflash.hiding import USUAL_WORDS, Flash, hide_all
from ...synflash.pictures import open_picture
from ..resources import costs
from ..resources.bundled import PICTURES
from ..resources.limits import picture_pixels
from ..resources.pool import ResourcePool
from ..resources.storage import delete_folder, link, new_folder
from .clip import REWRITE_RATE, Clip

OWN = "own"  # stands for the visitor's picture, beside the names in PICTURES
THUMBNAIL_SIZE = 320, 320
# Of a stretch without flashes. Evenly spaced picks lie at (2i + 1) / 2K, which is never 2 / 5.
SUGGESTED_PLACE = 0.4


@dataclass(frozen=True)
class OwnPicture:
    """A picture that the visitor has uploaded, and how it looks when it is hidden."""

    path: Path
    thumbnail: Path


@dataclass
class FlashForm:
    """What the form holds. It outlasts the dialog and the video."""

    picture: str = "coffee"  # a name in PICTURES, or OWN. The first example already has the cat
    own: OwnPicture | None = None
    pattern: str = "cut"
    words: str = USUAL_WORDS
    frames: int = 3
    at_seconds: float = 0
    # The video's folder and the player's time when the form was last opened.
    opened_at: tuple[Path, float] | None = None

    @property
    def pictures(self) -> dict[str, Path]:
        """The files that there are to choose from."""
        return {**PICTURES, OWN: self.own.path} if self.own else PICTURES

    def choose_own(self, picture: OwnPicture, parent: Path) -> None:
        """Link a picture into a new folder under `parent`, and select it. It replaces the last."""
        folder = new_folder(parent)
        kept = OwnPicture(
            # No address leads to this inner folder: a picture named x.html would be a page.
            link(picture.path, new_folder(folder) / picture.path.name),
            link(picture.thumbnail, folder / picture.thumbnail.name),
        )
        if self.own:
            delete_folder(self.own.thumbnail.parent)
        self.own = kept
        self.picture = OWN

    def to_flash(self, clip: Clip) -> Flash[Path]:
        """Return what to add to this clip. Its picture stays for as long as the original does."""
        picture = self.pictures[self.picture]
        folder = new_folder(clip.as_opened.folder)
        return Flash(
            link(picture, folder / picture.name),
            self.at_seconds,
            self.frames,
            self.pattern,
            self.words,
            seed=len(clip.added),  # so that a second inset has a place of its own
        )

    def follow_player(self, clip: Clip, playhead: float) -> None:
        """Set the time to the player's, unless the player has not moved since the last opening.

        If the player is at either end, or the time is in a flash, a free time is suggested.
        """
        opened_at = clip.folder, playhead
        if opened_at == self.opened_at:
            return
        self.opened_at = opened_at
        timeline = clip.video.timeline
        index = int(timeline.frame_at(playhead))
        if not 0 < playhead < timeline.duration or any(index in f.frames for f in clip.flashes):
            index = _suggested_frame(clip)
        # Rounded down, it would be a time in the frame before.
        self.at_seconds = math.ceil(1000 * timeline.edges[index]) / 1000


def _suggested_frame(clip: Clip) -> int:
    """Return a frame well inside the longest stretch that has no flash."""
    starts = [0, *(flash.frames.stop for flash in clip.flashes)]
    stops = [*(flash.first for flash in clip.flashes), len(clip.video.timeline)]
    longest = max(map(range, starts, stops), key=len)
    return longest.start + int(SUGGESTED_PLACE * len(longest))


def read_picture(picture: Path, folder: Path, pool: ResourcePool) -> OwnPicture:
    """Inside a job, read the whole of an uploaded picture, and write a thumbnail into `folder`.

    Raises:
        InputError: It is too large, damaged, or not a picture.
        OverCapacityError: The server has too little memory left.
    """
    pool.limits.check_picture(picture)
    with pool.reserving_memory(costs.PICTURE_COPIES * _decoded_bytes(picture)):
        thumbnail = open_picture(picture)
        thumbnail.thumbnail(THUMBNAIL_SIZE)
    own = OwnPicture(picture, folder / "thumbnail.jpg")
    thumbnail.save(own.thumbnail, quality=90)
    return own


def write_copy(
    original: Clip, flashes: Sequence[Flash[Path]], folder: Path
) -> tuple[Path, list[Hidden]]:
    """Inside a job, write a copy with the flashes into `folder`. Return its path and their truth.

    Raises:
        InputError: A flash lies outside the video or over another, or could not be seen.
        OverCapacityError: The server has too little memory or disk left.
    """
    original.wait_until_read()
    video = original.video
    _check_apart(original, flashes)

    original.pool.reserve_disk(original.pass_pixels // costs.FLASH_COPY_PIXELS_PER_BYTE)
    frame_bytes = math.prod(video.header.size) * costs.IMAGE_BYTES_PER_PIXEL
    picture_bytes = [_decoded_bytes(flash.picture) for flash in flashes]
    # The pictures are opened one at a time. Each is then kept, whole or at the video's size.
    memory = costs.encoding(video.header.size) + (costs.PICTURE_COPIES - 1) * max(picture_bytes)
    memory += sum(max(each, frame_bytes) for each in picture_bytes)
    path = folder / f"{original.path.stem}-flash.mp4"
    with original.pool.reserving_memory(memory), REWRITE_RATE.timing(original.pass_pixels):
        return path, hide_all(video, flashes, path)


def open_copy(original: Clip, path: Path, added: dict[Hidden, Flash[Path]], parent: Path) -> Clip:
    """Open the file that `write_copy` wrote, in a new folder under `parent`."""
    folder = new_folder(parent)
    return Clip(
        link(path, folder / path.name),
        folder,
        original.video.embedder,
        original.pool,
        flashes=sorted([*original.flashes, *added], key=lambda each: each.first),
        original=original,
        added=added,
    )


def _check_apart(original: Clip, flashes: Sequence[Flash[Path]]) -> None:
    timeline = original.video.timeline
    taken = [flash.frames for flash in original.flashes]
    for flash in flashes:
        span = flash.span_in(timeline)
        for other in taken:
            if span.start < other.stop and other.start < span.stop:
                start, end = timeline.edges[[other.start, other.stop]]
                raise InputError(
                    f"This video already has a flash from {start:.2f} to {end:.2f} s, and the new "
                    "one would overlap it. Choose another time."
                )
        taken.append(span)


def _decoded_bytes(picture: Path) -> int:
    return int(picture_pixels(picture)) * costs.IMAGE_BYTES_PER_PIXEL
