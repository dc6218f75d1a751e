"""Small pictures of every frame, worked on as stacks.

A thumbnail is 64x48 with four channels: red, green, blue, and how much fine detail was lost in
shrinking. A line of text is nearly gone from the colours, but stands out in the fourth.
"""

from collections.abc import Iterable
from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ..batches import lazy_batches
from ..video import Downscaled, Pixels, Size

Floats = NDArray[np.float32]
Stack = TypeVar("Stack", bound=NDArray[Any])

FRAMES_AT_ONCE = 8  # these stay in the processor's cache
DETAIL_GAIN = 4  # brings detail to about the range of a colour
CORNER_CONTRAST = 6  # of 255; compression noise stays below it
BLANK_CORNER_SHARE = 0.002  # fewer than one square has


def downscaled_size(size: Size) -> Size:
    """Return the size to scale a frame down to first: one that still shows a line of text."""
    return (256, 192) if size[0] >= size[1] else (192, 256)


def make_thumbnails(frames: Iterable[Downscaled]) -> Pixels:
    """Stack the frames' colours, with the detail that their brightness shows."""
    groups = lazy_batches(frames, FRAMES_AT_ONCE)
    return np.concatenate([_thumbnails_of(list(group)) for group in groups])


def _thumbnails_of(frames: list[Downscaled]) -> Pixels:
    grey = np.concatenate([frame.grey for frame in frames])
    beside = cv2.addWeighted(grey[:, :-2], 0.5, grey[:, 2:], 0.5, 0)
    detail = cv2.convertScaleAbs(cv2.absdiff(grey[:, 1:-1], beside), alpha=DETAIL_GAIN)
    detail = cv2.copyMakeBorder(detail, 0, 0, 1, 1, cv2.BORDER_CONSTANT)
    rgb = np.concatenate([frame.rgb for frame in frames])
    merged = cv2.merge([rgb, halve(detail[None], times=2)[0]])
    return cast("Pixels", merged.reshape(len(frames), -1, *merged.shape[1:]))


def tall(stack: Stack) -> Stack:
    """View a stack as one tall picture, so that OpenCV does all of it in a single call."""
    return cast("Stack", stack.reshape(-1, *stack.shape[2:]))


def halve(stack: Stack, times: int = 1) -> Stack:
    """Average 2x2 blocks of each picture. OpenCV is far quicker at halves than at other ratios."""
    picture: Any = tall(stack)
    for _ in range(times):
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cast("Stack", picture.reshape(len(stack), -1, *picture.shape[1:]))


def colours(thumbnails: Pixels) -> Pixels:
    """Drop the detail channel."""
    rgb = cv2.cvtColor(tall(thumbnails), cv2.COLOR_RGBA2RGB)
    return cast("Pixels", rgb.reshape(*thumbnails.shape[:3], 3))


def are_blank(thumbnails: Pixels) -> NDArray[np.bool_]:
    """Say which show nothing. Counting corners ignores the straight edges of bars and borders."""
    corners = cv2.convertScaleAbs(cv2.Sobel(tall(thumbnails), cv2.CV_16S, 1, 1, ksize=1))
    inner = corners.reshape(thumbnails.shape)[:, 1:-1]  # the outer rows touch other frames
    counts = [np.count_nonzero(frame) for frame in inner > CORNER_CONTRAST]
    return np.asarray(np.less(counts, BLANK_CORNER_SHARE * inner[0].size))
