"""The bytes of memory and disk that each kind of work reserves while it runs.

Each is meant as an upper bound. docs/limits.md sets them beside what was measured.
"""

import gc
import math
import sys
from collections import deque
from collections.abc import Iterable

import numpy as np

from ...analysis.samples import SAMPLES_PER_SECOND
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

# More memory, for Sift's scan and outline. Up to four frames a second are sampled for it, so this
# grows with the seconds. Working memory does not grow at all.
SCAN_BYTES_PER_SAMPLED_FRAME = 16_384  # its map thrice while joining, and jumps and transients
SCAN_WINDOW_SECONDS = 12  # of thumbnails that are held while transients are sought in them
SCAN_WINDOW_BYTES_PER_FRAME = 98_304
SCAN_WORKING_BYTES = 16 * MB
OUTLINE_BYTES_PER_SAMPLED_FRAME = 16_384  # at worst, each is a view
OUTLINE_BYTES_PER_SECOND = 8192  # even while one frame is held
OUTLINE_WORKING_BYTES = 32 * MB
RANKING_BYTES_PER_SAMPLED_FRAME = 24_576  # comparing an outline's views and events
RANKING_WORKING_BYTES = 4 * MB

# Disk
PREVIEW_BYTES_PER_FRAME = 10_000
FLASH_COPY_PIXELS_PER_BYTE = 32
ZIP_PIXELS_PER_BYTE = 2  # of JPEG frames, which are on disk twice while they are zipped


def decoding(size: Size, decoders: int = 1) -> int:
    """Return the memory of one pass over a video with frames of this size."""
    frames = THREADS + decoders * REFERENCE_FRAMES
    return decoders * DECODER_BYTES + frames * math.prod(size) * DECODED_BYTES_PER_PIXEL


def decoding_in_pieces(size: Size) -> int:
    """Return the memory of a pass that has several decoders, with the pieces that they keep."""
    decoders = most_decoders(size)
    return decoding(size, decoders) + decoders * PIECES_PER_DECODER * MOST_PIECE_BYTES


def encoding(size: Size) -> int:
    """Return the memory of writing a video with frames of this size."""
    return math.prod(size) * ENCODER_BYTES_PER_PIXEL


def scanning(frames: int, seconds: float) -> int:
    """Return the memory of a scan, without its decoder's."""
    share_in_window = SCAN_WINDOW_SECONDS / max(seconds, SCAN_WINDOW_SECONDS)
    return (
        SCAN_WORKING_BYTES
        + math.ceil(frames * share_in_window) * SCAN_WINDOW_BYTES_PER_FRAME
        + frames * SCAN_BYTES_PER_FRAME
        + _sampled_frames(frames, seconds) * SCAN_BYTES_PER_SAMPLED_FRAME
    )


def outlining(frames: int, seconds: float) -> int:
    """Return the memory of making an outline from a scan."""
    return (
        OUTLINE_WORKING_BYTES
        + math.ceil(seconds) * OUTLINE_BYTES_PER_SECOND
        + _sampled_frames(frames, seconds) * OUTLINE_BYTES_PER_SAMPLED_FRAME
    )


def ranking(frames: int, seconds: float) -> int:
    """Return the memory of picking from an outline, beyond that of any picking from a scan."""
    sampled = _sampled_frames(frames, seconds)
    return RANKING_WORKING_BYTES + sampled * RANKING_BYTES_PER_SAMPLED_FRAME


def _sampled_frames(frames: int, seconds: float) -> int:
    """A minute at 30 frames a second has 241 of 1,800, and at 2 a second all of its 120."""
    return min(frames, math.ceil(seconds * SAMPLES_PER_SECOND) + 1)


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


def bytes_held(root: object, *, apart_from: Iterable[object] = ()) -> int:
    """Measure an object with all that it holds through containers and framesift's own objects.

    What is held twice counts once. A view of an array counts as that whole array.
    """
    seen = {id(each) for each in apart_from}
    waiting = [root]
    total = 0
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        total += sys.getsizeof(value)  # which includes an array's data, if it owns them
        if isinstance(value, np.ndarray):
            waiting.append(value.base)
        elif isinstance(value, list | tuple | dict | deque) or _is_ours(value):
            waiting += gc.get_referents(value)
    return total


def _is_ours(value: object) -> bool:
    return type(value).__module__.startswith("framesift.")
