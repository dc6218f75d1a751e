"""Mapping HDR pictures to an ordinary screen.

FFmpeg's scaler can do it, but takes seconds to start on every pass, and maps each frame at full
size before it shrinks it. So it maps a cube of colours once, and pictures look themselves up.
"""

from functools import cache

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc
from PIL import Image, ImageFilter

from .pixels import Pixels

HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)  # HLG and PQ
LEVELS = np.arange(0, 256, 5, dtype=np.uint8)


def for_ordinary_screen(pixels: Pixels, transfer: int, primaries: int) -> Pixels:
    """Return an HDR picture in BT.709, and any other as it is."""
    if transfer not in HDR_TRANSFERS:
        return pixels
    return np.array(Image.fromarray(pixels).filter(_colour_table(transfer, primaries)))


@cache
def _colour_table(transfer: int, primaries: int) -> ImageFilter.Color3DLUT:
    blue, green, red = np.meshgrid(LEVELS, LEVELS, LEVELS, indexing="ij")
    colours = np.stack([red, green, blue], axis=-1).reshape(-1, len(LEVELS), 3)
    cube = av.VideoFrame.from_ndarray(colours, "rgb24")
    cube.color_trc, cube.color_primaries = transfer, primaries
    mapped = cube.reformat(dst_color_trc=ColorTrc.BT709, dst_color_primaries=ColorPrimaries.BT709)
    return ImageFilter.Color3DLUT(len(LEVELS), mapped.to_ndarray().ravel() / np.float32(255))
