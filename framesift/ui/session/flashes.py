"""Hiding a flash in a copy of an open video."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ...synflash import Hidden, hide
from ...synflash.hiding import insert_span
from ..resources import costs
from ..resources.limits import picture_pixels
from ..resources.storage import link, new_folder
from .clip import REWRITE_RATE, Clip


@dataclass(frozen=True)
class FlashForm:
    """What the visitor wants hidden. The fields are the arguments of `synflash.hide`."""

    picture: Path
    pattern: str
    words: str
    at_seconds: float
    frames: int


def write_copy(original: Clip, form: FlashForm, folder: Path) -> tuple[Path, Hidden]:
    """Inside a job, write a copy with the flash into `folder`. Return its path and the truth.

    Raises:
        InputError: The flash lies outside the video or over another, or its pattern is unknown.
        OverCapacityError: The server has too little memory or disk left.
    """
    original.wait_until_read()
    video = original.video
    if original.has_flash_in(insert_span(video.timeline, form.at_seconds, form.frames)):
        raise InputError("This video already has a flash there. Choose another time.")

    original.pool.reserve_disk(original.pass_pixels // costs.FLASH_COPY_PIXELS_PER_BYTE)
    picture_bytes = int(picture_pixels(form.picture)) * costs.IMAGE_BYTES_PER_PIXEL
    memory = costs.encoding(video.header.size) + costs.PICTURE_COPIES * picture_bytes
    path = folder / f"{original.path.stem}-flash.mp4"
    with original.pool.reserving_memory(memory), REWRITE_RATE.timing(original.pass_pixels):
        flash = hide(video, out=path, **vars(form))
    return path, flash


def open_copy(original: Clip, path: Path, flash: Hidden, parent: Path) -> Clip:
    """Open what `write_copy` returned, in a new folder under `parent`."""
    folder = new_folder(parent)
    return Clip(
        link(path, folder / path.name),
        folder,
        original.video.embedder,
        original.pool,
        flashes=sorted([*original.flashes, flash], key=lambda each: each.first),
        original=original,
    )
