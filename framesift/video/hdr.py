"""Tone-mapping HDR pictures for an ordinary screen, by the formulas of ITU-R BT.2100.

FFmpeg's scaler can convert them, but it clips all that is brighter than paper white, which is a
third of a phone's picture of the sky.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc
from numpy.typing import NDArray

from .pixels import Pixels

Light = NDArray[np.floating[Any]]  # linear, as (height, width, 3) where it is a picture

PQ = ColorTrc.SMPTE2084
HLG = ColorTrc.ARIB_STD_B67
HDR_TRANSFERS = (PQ, HLG)

PEAK_NITS: dict[int, int] = {PQ: 10_000, HLG: 1000}  # HLG's is that of its reference screen
HALF_WHITE_NITS = 180  # shown at about half of the screen's light, which leaves mid grey in place
HLG_SYSTEM_GAMMA = 1.2
SCREEN_GAMMA = 2.4  # BT.1886
STRIP_ROWS = 32  # a whole 4K frame of floats would take 100 MB at each step

BT2020_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
OTHERS_TO_BT709: dict[int, NDArray[np.float64]] = {
    ColorPrimaries.BT709: np.eye(3),
    ColorPrimaries.SMPTE432: np.array(  # Display P3
        [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
    ),
}


def tone_map(signal: NDArray[np.uint16], transfer: int, primaries: int) -> Pixels:
    """Return an HDR picture in 8-bit BT.709.

    Args:
        signal: The picture, in 16-bit RGB.
        transfer: `PQ` or `HLG`.
        primaries: The frame's tag. Any that is not known here is taken for BT.2020.
    """
    to_bt709 = OTHERS_TO_BT709.get(primaries, BT2020_TO_BT709)
    strips = []
    for top in range(0, len(signal), STRIP_ROWS):
        nits = _to_nits(signal[top : top + STRIP_ROWS], transfer)
        nits = np.maximum(cv2.transform(nits, to_bt709), 0)
        light = _reinhard(nits, PEAK_NITS[transfer])
        strips.append(cv2.convertScaleAbs(cv2.pow(light, 1 / SCREEN_GAMMA), alpha=255))
    return np.asarray(np.concatenate(strips), np.uint8)


def _reinhard(nits: Light, peak_nits: int) -> Light:
    """Compress light from 0 to the peak into 0 to 1, scaling a colour's channels alike.

    On the screen, HLG's greys of 26 (mid grey), 203, 600 and 1,000 nits are 108, 199, 239 and 255.
    """
    light = nits / HALF_WHITE_NITS
    peak = peak_nits / HALF_WHITE_NITS
    brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2])
    scale = (1 + brightest / peak**2) / (1 + brightest)
    return np.asarray(light * scale[..., None])


def _to_nits(signal: NDArray[np.uint16], transfer: int) -> Light:
    light = _linear_light(transfer).take(signal)
    if transfer == HLG:  # that was the light of the scene, and a screen adds contrast
        luminance = cv2.transform(light, BT2020_LUMINANCE)
        light *= cv2.pow(luminance, HLG_SYSTEM_GAMMA - 1)[..., None]
    return light * PEAK_NITS[transfer]


@cache
def _linear_light(transfer: int) -> Light:
    """Return the light, from 0 to 1, that each 16-bit value stands for."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        m1, m2 = 0.1593017578125, 78.84375
        c1, c2, c3 = 0.8359375, 18.8515625, 18.6875
        power = signal ** (1 / m2)
        light = (np.maximum(power - c1, 0) / (c2 - c3 * power)) ** (1 / m1)
    else:
        a, b, c = 0.17883277, 0.28466892, 0.55991073
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return np.asarray(light, np.float32)
