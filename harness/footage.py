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


def encode(source, path, size, seconds):
    count = seconds * FPS
    frames = (frame for _ in cycle([0]) for frame in VideoFile(source).frames())
    pictures = (frame.pixels(size) for frame in islice(frames, count))
    write_h264(path, pictures, Timeline(np.arange(count) / FPS, seconds), size=size)
    return path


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
