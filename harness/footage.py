"""Pictures of noise, and videos of any size and length made from a short one."""

from itertools import cycle, islice

import av
import numpy as np
from PIL import Image

from framesift.video import Timeline, VideoFile, write_h264

FPS = 24


def noise(seed, size=(96, 64)):
    width, height = size
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), "u1"))


def encode(source, path, size, seconds, fps=FPS):
    """Write a video's frames at another size and rate, starting it over as often as it takes."""
    count = seconds * fps
    frames = (frame for video in cycle([VideoFile(source)]) for frame in video.frames())
    pictures = (frame.pixels(size) for frame in islice(frames, count))
    write_h264(path, pictures, Timeline(np.arange(count) / fps, seconds), size=size)
    return path


def looped(source, folder, size, seconds, *, fps=FPS, loop_seconds=20):
    """Return a video in the folder of this size and length, encoding no more than one loop.

    A length beyond one loop is rounded down to whole loops.
    """
    width, height = size
    path = folder / f"{width}x{height}-{fps}fps-{seconds}s.mp4"
    if path.exists():
        return path
    if seconds <= loop_seconds:
        return encode(source, path, size, seconds, fps)
    loop = looped(source, folder, size, loop_seconds, fps=fps, loop_seconds=loop_seconds)
    return repeat(loop, path, seconds // loop_seconds)


def repeat(source, path, times):
    """Join a file to itself without encoding it again."""
    with av.open(path, "w") as out, av.open(source) as template:
        stream = out.add_stream_from_template(template.streams.video[0])
        for turn in range(times):
            with av.open(source) as part:
                shift = turn * part.streams.video[0].duration
                for packet in filter(lambda packet: packet.size, part.demux(video=0)):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    out.mux(packet)
    return path
