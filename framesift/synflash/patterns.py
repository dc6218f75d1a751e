"""The ways to put a picture into a frame (the InfoShot paper's A.4.1, and harder ones)."""

import colorsys
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..analysis import Box
from ..video import Pixels, Size
from .lettering import subtitle
from .pictures import Colour

Rect = tuple[int, int, int, int]  # left, top, right, bottom, in pixels

CURTAIN_COLUMNS = 8
CAMOUFLAGE_ZOOM = 0.06
# Contrast is the standard deviation of CIELAB lightness, which runs from 0 to 255.
PLAIN_CONTRAST = 3  # a picture with less shows next to nothing
CLEAR_CONTRAST = 16  # one with this much is easily made out
GHOST_OPACITY = 0.35
BORDER_SHARE = 0.1  # of each side, for the flickering border


@dataclass(frozen=True)
class Content:
    """What to hide.

    Attributes:
        picture: In RGB.
        words: For the pattern that shows text.
        lettering: Draws the words for a frame of some size.
        ground: The colour that extends the picture to a frame's shape. Without one it is cropped.
        faintest: The least contrast that camouflage takes from its background.
    """

    picture: Image.Image
    words: str = ""
    lettering: Callable[[str, Size, random.Random], Image.Image] = subtitle
    ground: Colour | None = None
    faintest: float = PLAIN_CONTRAST


@dataclass(frozen=True)
class Effect:
    """An insert made ready for a canvas of one size."""

    rect: Rect
    shown: list[float]  # the share of the insert that each of its frames shows
    paint: Callable[[Pixels, int], None] = field(repr=False)  # its nth frame onto a canvas


def box_of(rect: Rect, size: Size) -> Box:
    """Return a rectangle as shares of the frame's width and height."""
    left, top, right, bottom = rect
    width, height = size
    return left / width, top / height, right / width, bottom / height


def blend(canvas: Pixels, picture: Pixels, opacity: float) -> None:
    """Lay a picture over a canvas of its size, in place."""
    canvas[:] = cv2.addWeighted(picture, opacity, canvas, 1 - opacity, 0)


def filled(content: Content, size: Size, zoom: float = 0) -> Pixels:
    """Make the picture fill a size, less the share `zoom` of each side."""
    picture = content.picture
    if content.ground:
        whole = contained(picture, size)
        picture = Image.new("RGB", size, content.ground)
        picture.paste(whole, ((size[0] - whole.width) // 2, (size[1] - whole.height) // 2))
    return np.asarray(ImageOps.fit(picture, size, bleed=zoom / 2))


def contained(picture: Image.Image, bounds: Size) -> Image.Image:
    """Scale a picture to fit. `ImageOps.contain` fails on one so thin that a side rounds to 0."""
    scale = min(bounds[0] / picture.width, bounds[1] / picture.height)
    if min(picture.size) * scale < 1:
        return picture.resize([max(1, int(side * scale)) for side in picture.size])
    return ImageOps.contain(picture, bounds)


def cut(content: Content, size: Size, frames: int, _: random.Random, opacity: float = 1) -> Effect:
    """The whole frame, at once."""
    picture = filled(content, size)
    return Effect((0, 0, *size), [1.0] * frames, lambda canvas, _: blend(canvas, picture, opacity))


def camouflage(content: Content, size: Size, frames: int, _: random.Random) -> Effect:
    """The whole frame in the background's CIELAB statistics, zooming a little and fading."""
    opacities = [math.sin(math.pi * (step + 1) / (frames + 1)) for step in range(frames)]

    def paint(canvas: Pixels, step: int) -> None:
        picture = filled(content, size, zoom=CAMOUFLAGE_ZOOM * step / frames)
        blend(canvas, match_colours(picture, canvas, content.faintest), opacities[step])

    return Effect((0, 0, *size), opacities, paint)


def match_colours(picture: Pixels, background: Pixels, faintest: float) -> Pixels:
    """Give a picture the background's mean and standard deviation in each CIELAB channel.

    A background that is plainer than `faintest`, or too near black or white to allow that much
    contrast, would flatten the picture. There it keeps `CLEAR_CONTRAST`: over black, a deviation
    of 16 about a mean of 32, which leaves room for its dark parts.
    """
    source = cv2.cvtColor(picture, cv2.COLOR_RGB2LAB)
    target = cv2.cvtColor(background, cv2.COLOR_RGB2LAB)
    mean, deviation = np.reshape(cv2.meanStdDev(source), (2, 3))
    target_mean, target_deviation = np.reshape(cv2.meanStdDev(target), (2, 3))
    headroom = min(target_mean[0], 255 - target_mean[0])
    if min(target_deviation[0], headroom) < faintest:
        contrast = min(CLEAR_CONTRAST, deviation[0])
        target_deviation[0] = max(target_deviation[0], contrast)
        target_mean[0] = np.clip(target_mean[0], 2 * contrast, 255 - 2 * contrast)
    gain = target_deviation / np.maximum(deviation, 1e-3)
    offset = target_mean - gain * mean
    matched = cv2.transform(source, np.column_stack([np.diag(gain), offset]))
    return np.asarray(cv2.cvtColor(matched, cv2.COLOR_LAB2RGB), np.uint8)


def curtain(content: Content, size: Size, frames: int, _: random.Random) -> Effect:
    """Each of eight columns wipes in from its left, holds, and wipes out to its right.

    Five frames show these spans of each column: 0 to 1/3, 0 to 2/3, all, all, and 1/2 to 1.
    """
    picture = filled(content, size)
    wipe_in = (frames + 1) // 3
    wipe_out = frames // 3
    spans = [(0.0, (step + 1) / (wipe_in + 1)) for step in range(wipe_in)]
    spans += [(0.0, 1.0)] * (frames - wipe_in - wipe_out)
    spans += [((step + 1) / (wipe_out + 1), 1.0) for step in range(wipe_out)]
    place_in_column = (np.arange(size[0]) * CURTAIN_COLUMNS / size[0]) % 1

    def paint(canvas: Pixels, step: int) -> None:
        start, end = spans[step]
        open_columns = (start <= place_in_column) & (place_in_column < end)
        canvas[:, open_columns] = picture[:, open_columns]

    return Effect((0, 0, *size), [end - start for start, end in spans], paint)


def inset(
    content: Content, size: Size, frames: int, rng: random.Random, share: float, drift: float = 0
) -> Effect:
    """The picture at `share` of the height, anywhere, moving `drift` of the width a frame."""
    bounds = max(1, int(0.9 * size[0])), max(1, round(share * size[1]))
    return overlay(contained(content.picture, bounds), size, frames, rng, drift)


def text(content: Content, size: Size, frames: int, rng: random.Random) -> Effect:
    """The words, anywhere."""
    line = content.lettering(content.words, size, rng)
    line.thumbnail(size)
    return overlay(line, size, frames, rng)


def overlay(
    image: Image.Image, size: Size, frames: int, rng: random.Random, drift: float = 0
) -> Effect:
    """An image at a random place, moving right by `drift` of the width a frame if it has room."""
    travel = min(round(drift * size[0] * (frames - 1)), size[0] - image.width)
    left = rng.randint(0, size[0] - image.width - travel)
    top = rng.randint(0, size[1] - image.height)
    layer = image.convert("RGBA")

    def paint(canvas: Pixels, step: int) -> None:
        x = left + travel * step // max(frames - 1, 1)
        region = canvas[top : top + layer.height, x : x + layer.width]
        under = Image.fromarray(region).convert("RGBA")
        region[:] = np.asarray(Image.alpha_composite(under, layer))[..., :3]

    rect = left, top, left + travel + image.width, top + image.height
    return Effect(rect, [1.0] * frames, paint)


def inside_border(rect: Rect, size: Size) -> Rect:
    """Return where a rectangle lands when `add_border` shrinks its frame.

    In a frame 640 wide, x = 0 lands at 64, 320 stays, and 640 lands at 576.
    """
    width, height = size
    left, top, right, bottom = (
        round(side * BORDER_SHARE + edge * (1 - 2 * BORDER_SHARE))
        for edge, side in zip(rect, (width, height, width, height), strict=True)
    )
    return left, top, right, bottom


def add_border(frame: Pixels, rng: random.Random) -> Pixels:
    """Shrink a frame into a border of a random, fully saturated colour."""
    height, width = frame.shape[:2]
    left, top, right, bottom = inside_border((0, 0, width, height), (width, height))
    inner = cv2.resize(frame, (right - left, bottom - top))
    colour = [255 * channel for channel in colorsys.hsv_to_rgb(rng.random(), 1, 1)]
    margins = top, height - bottom, left, width - right
    return np.asarray(cv2.copyMakeBorder(inner, *margins, cv2.BORDER_CONSTANT, value=colour))


@dataclass(frozen=True)
class Pattern:
    """One way to hide something. `prepare` takes the canvas's size and the number of frames."""

    title: str
    prepare: Callable[[Content, Size, int, random.Random], Effect]
    flickers: bool = False  # the whole video gets a border that changes colour each frame


PATTERNS = {
    "cut": Pattern("Whole frame", cut),
    "camouflage": Pattern("Camouflage", camouflage),
    "high_saturation": Pattern("Flickering border", cut, flickers=True),
    "curtain": Pattern("Curtain wipe", curtain),
    "pip": Pattern("Picture in picture", partial(inset, share=0.35)),
    "small_inset": Pattern("Small inset", partial(inset, share=0.15)),
    "text": Pattern("Line of text", text),
    "ghost": Pattern("See-through", partial(cut, opacity=GHOST_OPACITY)),
    "moving_inset": Pattern("Moving inset", partial(inset, share=0.3, drift=0.03)),
}
