"""Writing H.264 that every browser plays."""

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from av.video.stream import VideoStream

from ..files import atomic_write
from ..progress import report
from .picture import DecodedFrame
from .pixels import Pixels, Size
from .source import Frame
from .timeline import Timeline, median_interval

TICKS_PER_SECOND = 120_000  # a whole number of ticks a frame at 24, 25, 29.97, 30 and 60 fps
TICK = Fraction(1, TICKS_PER_SECOND)


def write_h264(
    path: str | os.PathLike[str],
    pictures: Iterable[Pixels | Frame],
    timeline: Timeline,
    *,
    size: Size,
    preset: str = "veryfast",
    crf: int = 23,
) -> None:
    """Write one picture for each time in `timeline` to a silent MP4, whole or not at all.

    Args:
        path: The file to write or replace.
        pictures: RGB arrays or frames, in display order.
        timeline: When each is shown.
        size: What all are stretched to. An odd side gains a pixel, as 4:2:0 colour needs even ones.
        preset: x264's trade of speed for compression.
        crf: x264's quality. Lower is better and larger.

    Raises:
        ValueError: There are more or fewer pictures than times.
    """
    edges = _edges_in_ticks(timeline)
    durations = {start: end - start for start, end in pairwise(edges)}
    with (
        atomic_write(Path(path).absolute()) as partial,
        av.open(str(partial), "w", format="mp4", options={"movflags": "faststart"}) as container,
    ):
        stream = _add_stream(container, timeline, size, {"preset": preset, "crf": str(crf)})
        scaler = VideoReformatter()

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = durations[packet.pts or 0]
                container.mux(packet)

        for done, (picture, start) in enumerate(zip(pictures, edges[:-1], strict=True), 1):
            frame = scaler.reformat(
                _as_av_frame(picture, size),
                stream.width,
                stream.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts = start
            frame.time_base = TICK
            frame.pict_type = PictureType.NONE  # or the encoder copies the source's choice
            encode(frame)
            report("Writing", done, len(timeline))
        encode(None)


def _edges_in_ticks(timeline: Timeline) -> list[int]:
    """Give each frame at least one tick, as MP4 needs: 0, 4800, 4800 becomes 0, 4800, 4801."""
    edges = []
    earliest = 0
    for seconds in timeline.edges:
        edges.append(max(round(seconds * TICKS_PER_SECOND), earliest))
        earliest = edges[-1] + 1
    return edges


def _add_stream(
    container: OutputContainer, timeline: Timeline, size: Size, options: dict[str, str]
) -> VideoStream:
    """Add an H.264 stream that is tagged as BT.709, so that no player has to guess."""
    rate = Fraction(1 / median_interval(timeline.times)).limit_denominator(1001)
    stream = container.add_stream("libx264", rate=max(rate, Fraction(1)), options=options)
    stream.width, stream.height = (side + side % 2 for side in size)
    stream.pix_fmt = "yuv420p"
    stream.thread_type = "FRAME"
    stream.time_base = TICK
    encoder = stream.codec_context
    encoder.time_base = TICK
    encoder.colorspace = Colorspace.ITU709
    encoder.color_range = ColorRange.MPEG
    encoder.color_primaries = ColorPrimaries.BT709
    encoder.color_trc = ColorTrc.BT709
    return stream


def _as_av_frame(picture: Pixels | Frame, size: Size) -> av.VideoFrame:
    if isinstance(picture, DecodedFrame) and picture.is_shown_as_stored:
        return picture.raw  # going through RGB would take as long as a quick encode
    pixels = picture if isinstance(picture, np.ndarray) else picture.pixels(size)
    return av.VideoFrame.from_numpy_buffer(pixels, "rgb24")
