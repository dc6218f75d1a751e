"""Writing H.264 that every browser plays."""

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from ..files import replacing
from ..progress import report
from .picture import DecodedFrame
from .pixels import Pixels, Size
from .source import Frame
from .timeline import Timeline, usual_interval

TICKS_PER_SECOND = 120_000  # a whole number of ticks a frame at 24, 25, 29.97, 30 and 60 fps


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

    Odd sides gain a pixel, because 4:2:0 colour needs even ones.
    """
    with replacing(Path(path).absolute()) as partial:
        _encode(partial, pictures, timeline, size, {"preset": preset, "crf": str(crf)})


def _encode(
    path: Path,
    pictures: Iterable[Pixels | Frame],
    timeline: Timeline,
    size: Size,
    options: dict[str, str],
) -> None:
    ticks: list[int] = []
    for seconds in timeline.edges:
        ticks.append(max(round(seconds * TICKS_PER_SECOND), ticks[-1] + 1 if ticks else 0))
    lengths = {start: end - start for start, end in pairwise(ticks)}
    rate = Fraction(1 / usual_interval(timeline.times)).limit_denominator(1001)

    with av.open(str(path), "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", rate=max(rate, Fraction(1)), options=options)
        stream.width, stream.height = (side + side % 2 for side in size)
        stream.pix_fmt = "yuv420p"
        stream.thread_type = "FRAME"
        encoder = stream.codec_context
        encoder.time_base = stream.time_base = Fraction(1, TICKS_PER_SECOND)
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        scaler = VideoReformatter()

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = lengths[packet.pts or 0]
                container.mux(packet)

        for done, (picture, tick) in enumerate(zip(pictures, ticks[:-1], strict=True), 1):
            frame = scaler.reformat(
                _as_av_frame(picture, size),
                stream.width,
                stream.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts, frame.time_base = tick, encoder.time_base
            frame.pict_type = PictureType.NONE  # or the encoder copies the source's choice
            encode(frame)
            report("Writing", done, len(timeline))
        encode(None)


def _as_av_frame(picture: Pixels | Frame, size: Size) -> av.VideoFrame:
    if isinstance(picture, DecodedFrame) and picture.is_shown_as_stored:
        return picture.raw  # going through RGB would take as long as a quick encode
    pixels = picture if isinstance(picture, np.ndarray) else picture.pixels(size)
    return av.VideoFrame.from_numpy_buffer(pixels, "rgb24")
