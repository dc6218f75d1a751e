"""The numbered test video in formats that are too bulky to keep."""

from fractions import Fraction

import av

from framesift.video import VideoFile
from tests.support.barcode import AWKWARD

OTHER_FORMATS = [
    ("mpeg", "mpeg1video", {}),
    ("vob", "mpeg2video", {"bf": "2"}),
    ("mxf", "mpeg2video", {}),
    ("ogg", "libvpx", {"deadline": "realtime"}),
    ("h264", "libx264", {}),
    ("hevc", "libx265", {"x265-params": "log-level=error", "preset": "ultrafast"}),
    ("mp4", "libx264", {"x264-params": "intra-refresh=1:keyint=20"}),
    ("ivf", "libvpx", {"deadline": "realtime"}),
    ("nut", "ffv1", {}),
    ("yuv4mpegpipe", "rawvideo", {}),
    ("rm", "rv20", {}),
    ("3gp", "h263", {"size": (352, 288)}),
    ("dv", "dvvideo", {"size": (720, 576)}),
    ("apng", "apng", {"pixel_format": "rgb24"}),
]


def transcode(
    path, container, codec, *, size=(320, 240), pixel_format="yuv420p", pause_at=90, **options
):
    """Write the 90 numbered frames at 25 fps in another format, with 15 s before `pause_at`."""
    with av.open(str(path), "w", format=container, options={"fflags": "bitexact"}) as out:
        stream = out.add_stream(codec, rate=25, options=options)
        stream.width, stream.height = size
        stream.pix_fmt, stream.bit_rate = pixel_format, 1_500_000
        for index, frame in enumerate(VideoFile(AWKWARD / "vp9.webm").frames()):
            picture = av.VideoFrame.from_ndarray(frame.pixels(size))
            picture.pts, picture.time_base = index + 375 * (index >= pause_at), Fraction(1, 25)
            out.mux(stream.encode(picture))
        out.mux(stream.encode(None))
    return path


def remux(original, path, container, *, packets=None, **options):
    """Copy a file's video, or its first `packets`, into another container."""
    with av.open(original) as source, av.open(str(path), "w", container, options) as out:
        stream = out.add_stream_from_template(source.streams.video[0], opaque=True)
        for packet in [packet for packet in source.demux(video=0) if packet.size][:packets]:
            packet.stream = stream
            out.mux(packet)
    return path
