"""Frames, their times and a question, as chat messages.

Each frame goes in as an image after its time. Given a "video" instead, processors resample the
frames, blend them in pairs and assume that they are evenly spaced.
"""

import base64
import io
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Literal

from PIL import Image

from .errors import InputError
from .video import fit_area

MAX_PIXELS = 640 * 360  # 220 tokens a frame for Qwen3-VL, where 1080p would cost 2,040
MIN_PIXELS = 64 * 64

Style = Literal["transformers", "openai"]


def build_messages(
    images: Sequence[Image.Image],
    times: Sequence[float],
    question: str,
    *,
    notes: Sequence[str] = (),
    style: Style = "transformers",
    max_pixels: int = MAX_PIXELS,
) -> list[dict[str, Any]]:
    """Return one user message: each frame after its time in seconds, then the question.

    Args:
        images: The frames.
        times: Each frame's time in seconds.
        question: The text that comes last.
        notes: If any, a few words for each frame, which go with its time. They may be empty.
        style: "transformers" holds PIL images, and "openai" holds JPEG data URLs.
        max_pixels: The area that larger frames are scaled down to.

    Raises:
        InputError: The style is unknown, there is not one time for each image, or `max_pixels`
            is less than 1.
    """
    if style not in _IMAGE_PARTS:
        raise InputError(f"style must be one of {', '.join(_IMAGE_PARTS)}, not {style!r}")
    if len(images) != len(times):
        raise InputError(f"each image needs one time, but got {len(images)} and {len(times)}")

    content: list[dict[str, Any]] = []
    for image, label in zip(images, label_frames(times, notes), strict=True):
        content.append({"type": "text", "text": label})
        content.append(_IMAGE_PARTS[style](fit_image(image, max_pixels)))
    content.append({"type": "text", "text": question})
    return [{"role": "user", "content": content}]


def label_frames(times: Sequence[float], notes: Sequence[str] = ()) -> list[str]:
    """Return the text that goes before each frame: its time, then any note."""
    if notes and len(notes) != len(times):
        raise InputError(f"each image needs one note, but got {len(times)} and {len(notes)}")
    return [label + note for label, note in zip_longest(label_times(times), notes, fillvalue="")]


def label_times(times: Sequence[float]) -> list[str]:
    """Return labels such as "<12.3 seconds>", with as few decimals as tell the times apart.

    41.0 and 41.5 get one decimal, but 41.0 and 41.04 get two: "<41.00 seconds>".
    """
    for decimals in range(1, 7):
        labels = [f"<{time:.{decimals}f} seconds>" for time in times]
        if len(set(labels)) == len(set(times)):
            break
    return labels


def fit_image(image: Image.Image, max_pixels: int) -> Image.Image:
    """Return the image in RGB and in its own shape, with an area of at most `max_pixels`."""
    if max_pixels < 1:
        raise InputError(f"max_pixels must be at least 1, not {max_pixels}")
    if image.mode != "RGB":
        image = image.convert("RGB")
    size = fit_area(image.size, max_pixels)
    if size == image.size:
        return image
    return image.resize(size, Image.Resampling.LANCZOS)


def _transformers_part(image: Image.Image) -> dict[str, Any]:
    return {"type": "image", "image": image}


def _openai_part(image: Image.Image) -> dict[str, Any]:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=90)
    url = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return {"type": "image_url", "image_url": {"url": url}}


_IMAGE_PARTS = {"transformers": _transformers_part, "openai": _openai_part}
