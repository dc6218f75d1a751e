"""Putting a backdrop behind what is transparent."""

from functools import cache

import av
from PIL import Image

BACKDROP = (128, 128, 128)  # both black and white show against it


def on_backdrop(image: Image.Image) -> Image.Image:
    """Return a picture in RGB. The colours that are stored under its clear parts are not seen."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    rgba = image.convert("RGBA")
    flat = Image.new("RGB", image.size, BACKDROP)
    flat.paste(rgba, mask=rgba)
    return flat


@cache
def may_be_transparent(pixel_format: str) -> bool:
    """Say whether one of FFmpeg's pixel formats has alpha, as any palette does."""
    layout = av.VideoFormat(pixel_format)
    return layout.has_palette or any(component.is_alpha for component in layout.components)
