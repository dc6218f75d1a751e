"""Opening a picture to hide, however it was saved."""

import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError

Picture = str | os.PathLike[str] | Image.Image
Colour = tuple[int, ...]

BACKDROP_LEVELS = 255, 0, 128  # white, black and grey, in order of preference
LOST_WITHIN_LEVELS = 48  # a part of a picture that is this near its backdrop is hard to make out
PLAIN_WITHIN_LEVELS = 4  # JPEG's noise on a plain ground


def open_picture(picture: Picture) -> Image.Image:
    """Return a picture upright and in RGB. Behind any transparency is a grey that shows it well.

    Raises:
        InputError: The file cannot be read as a picture.
    """
    if not isinstance(picture, Image.Image):
        try:
            with Image.open(picture) as opened:
                return open_picture(opened)
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            # Pillow raises any of these for a damaged file.
            raise InputError(f"{Path(picture).name} cannot be read as a picture") from error
    upright = _in_8_bits(ImageOps.exif_transpose(picture))
    if not upright.has_transparency_data:
        return upright.convert("RGB")
    layer = upright.convert("RGBA")
    level = _backdrop_level(layer)
    backdrop = Image.new("RGBA", layer.size, (level, level, level))
    return Image.alpha_composite(backdrop, layer).convert("RGB")


def plain_ground(picture: Image.Image) -> Colour | None:
    """Return the colour of most of the edge, if there is one, as around a logo or a diagram."""
    pixels = np.asarray(picture.resize((256, 256), Image.Resampling.NEAREST))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colour = np.median(edge, axis=0)
    is_near = np.abs(edge - colour).max(axis=1) <= PLAIN_WITHIN_LEVELS
    return tuple(map(int, colour)) if is_near.mean() > 0.5 else None


def _in_8_bits(picture: Image.Image) -> Image.Image:
    """Scale 16-bit grey, which Pillow's own conversion would clip to white."""
    if not picture.mode.startswith("I;16"):
        return picture
    return Image.fromarray((np.asarray(picture) // 257).astype(np.uint8))


def _backdrop_level(layer: Image.Image) -> int:
    """Choose the backdrop that swallows least: black for a white logo, grey if it is two-tone."""
    counts = layer.convert("L").histogram(mask=layer.getchannel("A"))

    def lost_on(level: int) -> int:
        return sum(counts[max(0, level - LOST_WITHIN_LEVELS) : level + LOST_WITHIN_LEVELS])

    return min(BACKDROP_LEVELS, key=lost_on)
