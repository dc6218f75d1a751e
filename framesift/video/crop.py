"""Cutting off the edges that a container says are not part of the picture."""

from fractions import Fraction
from typing import NamedTuple, cast

import av
from av.filter import Graph


class Crop(NamedTuple):
    """How many stored pixels to cut from each side."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0


NO_CROP = Crop()


class Cropper:
    """Crops one stream's frames with FFmpeg's filter, which copies no pixels."""

    def __init__(self, crop: Crop) -> None:
        self._crop = crop
        self._graph = Graph()
        self._graph_input: tuple[int, int, str] | None = None

    def apply(self, frame: av.VideoFrame) -> av.VideoFrame:
        """Return the frame cropped, or as it is if nothing would be left of it."""
        if self._crop == NO_CROP:
            return frame
        left, top, right, bottom = self._crop
        width = frame.width - left - right
        height = frame.height - top - bottom
        if width < 1 or height < 1:
            return frame
        graph_input = (frame.width, frame.height, frame.format.name)
        if graph_input != self._graph_input:
            self._graph = _crop_graph(frame, f"{width}:{height}:{left}:{top}:exact=1")
            self._graph_input = graph_input
        self._graph.push(frame)
        return cast("av.VideoFrame", self._graph.pull())


def _crop_graph(frame: av.VideoFrame, arguments: str) -> Graph:
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    graph.link_nodes(source, graph.add("crop", arguments), graph.add("buffersink")).configure()
    return graph
