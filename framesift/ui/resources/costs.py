"""The bytes of memory and disk that each kind of work reserves while it runs.

Each is meant as an upper bound. docs/limits.md sets them beside what was measured.
"""

import math
from dataclasses import is_dataclass

import numpy as np

from ...backbones import TRANSNET, input_size
from ...video import Size
from ...video.decoder import THREADS
from ...video.pieces import MOST_PIECE_BYTES, PIECES_PER_DECODER, most_decoders
from .limits import MB

# Memory
SCAN_BYTES_PER_FRAME = 4096  # a scan holds its results twice while it joins them
PICKING_BYTES_PER_FRAME = 2048  # the colour histograms as floats, and scores made from them
FEATURE_BYTES_PER_FRAME = 2048 * 4  # ResNet-50's vectors are the longest
TRANSITION_BYTES_PER_FRAME = 4
DECODER_BYTES = 16 * MB
DECODED_BYTES_PER_PIXEL = 3
REFERENCE_FRAMES = 8  # that each decoder holds, beside a frame for each thread
ENCODER_BYTES_PER_PIXEL = 150  # x264 looks ahead
IMAGE_BYTES_PER_PIXEL = 4  # in Pillow
PICTURE_COPIES = 5  # while a picture to hide is turned upright and loses its transparency
BATCH_COPIES = 3  # a batch of frames, the same as one array, and the next batch

# Disk
PREVIEW_BYTES_PER_FRAME = 10_000
FLASH_COPY_PIXELS_PER_BYTE = 32
ZIP_PIXELS_PER_BYTE = 2  # of JPEG frames, which are on disk twice while they are zipped


def decoding(size: Size) -> int:
    """Return the memory of one pass over a video with frames of this size."""
    decoders = most_decoders(size)
    frames = THREADS + decoders * REFERENCE_FRAMES
    each_decoder = DECODER_BYTES + PIECES_PER_DECODER * MOST_PIECE_BYTES
    return decoders * each_decoder + frames * math.prod(size) * DECODED_BYTES_PER_PIXEL


def encoding(size: Size) -> int:
    """Return the memory of writing a video with frames of this size."""
    return math.prod(size) * ENCODER_BYTES_PER_PIXEL


def embedding(network: str, frames: int, batch_bytes: int | None) -> int:
    """Return the memory of sending frames through a network, without the network's own.

    Args:
        network: Its name.
        frames: How many are sent.
        batch_bytes: The size of ZeroGPU's large batches, or None for small local ones.
    """
    per_frame = TRANSITION_BYTES_PER_FRAME if network == TRANSNET else FEATURE_BYTES_PER_FRAME
    input_bytes = frames * 3 * math.prod(input_size(network))
    return frames * per_frame + BATCH_COPIES * min(input_bytes, batch_bytes or 0)


def array_bytes(value: object) -> int:
    """Measure the arrays in a value, however deep they lie in dataclasses and lists."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value):
        return sum(map(array_bytes, vars(value).values()))
    if isinstance(value, list | tuple):
        return sum(map(array_bytes, value))
    return 0
