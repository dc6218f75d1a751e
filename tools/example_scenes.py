"""The two long examples, which are drawn: a lecture and a fixed camera."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from framesift.video import Pixels, Size

EMOJI_PIXELS = 109  # the one size that Noto Color Emoji has
PAPER, INK, ACCENT = "#fbf8f0", "#22303c", "#1f5c8c"


@dataclass(frozen=True)
class Slide:
    seconds: int
    title: str
    lines: Sequence[str]


def emoji(font_file: Path, symbol: str, height: int) -> Image.Image:
    """Return one of the font's drawings, on a transparent ground."""
    image = Image.new("RGBA", (2 * EMOJI_PIXELS, 2 * EMOJI_PIXELS))
    font = ImageFont.truetype(font_file, EMOJI_PIXELS)
    ImageDraw.Draw(image).text((0, 0), symbol, font=font, embedded_color=True)
    return ImageOps.contain(image.crop(image.getbbox()), (2 * height, height))


def lecture(
    slides: Sequence[Slide], speaker: Image.Image, size: Size, fps: int
) -> Iterator[Pixels]:
    """Slides on one template, and a speaker who sways in a corner."""
    width, height = size
    index = 0
    for slide in slides:
        page = _draw_slide(slide, size)
        for _ in range(slide.seconds * fps):
            seconds = index / fps
            sway = 5 * np.sin(1.3 * seconds) + 3 * np.sin(3.1 * seconds)
            nod = 2 + 2 * np.sin(2.3 * seconds)
            place = round(width - speaker.width - 30 + sway), round(height - speaker.height + nod)
            picture = page.copy()
            picture.paste(speaker, place, speaker)
            yield np.asarray(picture)
            index += 1


def _draw_slide(slide: Slide, size: Size) -> Image.Image:
    width, height = size
    page = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, width, 84), ACCENT)
    pen.text((36, 42), slide.title, PAPER, ImageFont.load_default(44), anchor="lm")
    for number, line in enumerate(slide.lines):
        pen.text((36, 146 + 66 * number), line, INK, ImageFont.load_default(38), anchor="lm")
    pen.rectangle((width - 170, height - 130, width, height), "#c9d6df")
    return page


def yard(brick: Image.Image, grass: Image.Image, gravel: Image.Image, size: Size) -> Image.Image:
    """Lay out a wall, a verge and a path from three grey textures."""
    width, height = size
    scene = Image.new("RGB", size)
    bands = [
        (brick.rotate(90), "#4a2419", "#e8b79a", 0.0),
        (grass, "#16300f", "#9cc265", 0.48),
        (gravel, "#57534b", "#d9d3c5", 0.7),
    ]
    for texture, dark, light, top in bands:
        tile = ImageOps.colorize(texture.convert("L").resize((256, 256)), dark, light)
        for number, left in enumerate(range(0, width, tile.width)):
            scene.paste(ImageOps.mirror(tile) if number % 2 else tile, (left, round(top * height)))
    return scene


def fixed_camera(
    scene: Image.Image, visitor: Image.Image, frames: int, at: range
) -> Iterator[Pixels]:
    """A still scene under drifting light and noise, which a visitor crosses once, leftwards."""
    rng = np.random.default_rng(0)
    grains = rng.normal(0, 2, (7, scene.height, scene.width, 1)).astype(np.float32)
    for index in range(frames):
        picture = scene.copy()
        if index in at:
            left = np.interp(index, (at[0], at[-1]), (scene.width - 20, 20 - visitor.width))
            top = scene.height - visitor.height - 30 - 3 * (index % 2)
            picture.paste(visitor, (int(left), top), visitor)
        light = np.float32(0.95 + 0.1 * np.sin(5 * index / frames))
        lit = np.asarray(picture) * light + grains[rng.integers(len(grains))]
        yield np.clip(lit, 0, 255).astype(np.uint8)
