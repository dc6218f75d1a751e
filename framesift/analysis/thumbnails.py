"""Small pictures of every frame, worked on as stacks."""

import cv2
import numpy as np

from ..video import Pixels, Size


def thumbnail_size(size: Size) -> Size:
    """Return a size that still shows a line of text, and that halves evenly three times."""
    return (128, 96) if size[0] >= size[1] else (96, 128)


def halve(stack: Pixels, times: int = 1) -> Pixels:
    """Average 2x2 blocks of each picture in a stack.

    The stack is resized as one tall picture, by halves, for which OpenCV has a far quicker path.
    """
    tall = stack.reshape(-1, *stack.shape[2:])
    for _ in range(times):
        tall = np.asarray(cv2.resize(tall, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return tall.reshape(len(stack), -1, *tall.shape[1:])
