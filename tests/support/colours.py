"""A stand-in for every network. It knows frames by their colours, and the names of colours."""

import numpy as np
from PIL import ImageColor

from framesift import Video
from framesift.backbones import Embedder, normalize
from tests.support.clips import pan


def embed_colours(network, inputs):
    if network == "transnet":
        steps = np.abs(np.diff(inputs.astype(float), axis=0)).mean(axis=(1, 2, 3))
        return steps[25:-24, None] - 40
    if isinstance(inputs, list):
        colours = np.array([ImageColor.getrgb(text) for text in inputs], float)
        return normalize(np.tile(colours, 256))
    return normalize(
        inputs[:, :: inputs.shape[1] // 16, :: inputs.shape[2] // 16].reshape(len(inputs), -1) + 1.0
    )


COLOUR_EMBEDDER = Embedder(embed_colours, batch_bytes=2**22)


def tinted(frames, colour):
    return [
        (frame // 4 + np.array(ImageColor.getrgb(colour)) * 0.7).astype(np.uint8)
        for frame in frames
    ]


def scenes(*colours, frames=40, fps=4, embedder=COLOUR_EMBEDDER):
    """Return a video of one scene in each colour."""
    pictures = [p for seed, colour in enumerate(colours) for p in tinted(pan(seed, frames), colour)]
    return Video(pictures, times=np.arange(len(pictures)) / fps, embedder=embedder)
