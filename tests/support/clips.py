"""Small videos made in memory."""

import numpy as np

from framesift import Video


def texture(seed, size=(160, 120), grain=8):
    """Return a picture of random coloured blocks."""
    width, height = size
    blocks = np.random.default_rng(seed).integers(
        0, 256, (height // grain + 1, width // grain + 1, 3)
    )
    return blocks.repeat(grain, 0).repeat(grain, 1)[:height, :width].astype(np.uint8)


def pan(seed, count, *, size=(160, 120), pixels_per_frame=0.5):
    """Return one shot's frames: a camera sliding across a texture."""
    wide = texture(seed, (size[0] + int(count * pixels_per_frame) + 1, size[1]), grain=20)
    return [wide[:, int(i * pixels_per_frame) :][:, : size[0]].copy() for i in range(count)]


def video_of(frames, fps=24):
    return Video(frames, times=np.arange(len(frames)) / fps)
