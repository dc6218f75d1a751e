"""Drawing words to hide."""

import math
import random
import textwrap

from PIL import Image, ImageDraw, ImageFont

from ..errors import InputError
from ..video import Size

SUBTITLE_COLOURS = ("white", "white", "yellow", "red")
SMALLEST_CAPTION_PIXELS = 12
LETTER_WIDTH = 0.62  # of an average letter with room to spare, as a share of the font's size


def subtitle(words: str, size: Size, rng: random.Random) -> Image.Image:
    """One line, 5 to 7% of the frame's height, with a thin dark edge. It can be hard to spot."""
    font = font_for(words, max(4, round(rng.uniform(0.05, 0.07) * size[1])))
    edge = size[1] / 360
    left, top, right, bottom = map(math.ceil, font.getbbox(words, stroke_width=edge))
    line = Image.new("RGBA", (max(1, right - left), max(1, bottom - top)))
    colour = rng.choice(SUBTITLE_COLOURS)
    ImageDraw.Draw(line).text(
        (-left, -top), words, colour, font, stroke_width=edge, stroke_fill="black"
    )
    return line


def caption(words: str, size: Size, _: random.Random) -> Image.Image:
    """Bold white on a black plate, wrapped to the frame's width. It reads on any ground.

    Raises:
        InputError: There are no words, or the font lacks a letter.
    """
    pixels = max(SMALLEST_CAPTION_PIXELS, round(0.07 * min(size)))
    lines = textwrap.wrap(words, max(1, int(size[0] / (LETTER_WIDTH * pixels))))
    if not lines:
        raise InputError("words must not be blank")
    font = font_for("".join(lines), pixels)
    text = "\n".join(lines)
    weight = pixels / 36
    margin = pixels // 3

    ruler = ImageDraw.Draw(Image.new("L", (1, 1)))
    bounds = ruler.textbbox((0, 0), text, font, align="center", stroke_width=weight)
    left, top, right, bottom = map(math.ceil, bounds)
    plate = Image.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), "black")
    origin = margin - left, margin - top
    ImageDraw.Draw(plate).text(origin, text, "white", font, align="center", stroke_width=weight)
    return plate


def font_for(words: str, pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has only ASCII. Matplotlib's has most alphabets, but no Chinese."""
    if words.isascii():
        return ImageFont.load_default(pixels)
    from matplotlib.font_manager import findfont, get_font

    file = findfont("DejaVu Sans")
    for letter in words:
        if not get_font(file).get_char_index(ord(letter)):
            raise InputError(f"words cannot hold {letter!r}, which the font lacks")
    return ImageFont.truetype(file, pixels)
