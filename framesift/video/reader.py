"""What `VideoFile` asks of the code that knows a file's format."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from .index import FrameIndex
from .source import Frame, Header

NO_FRAMES = "none of its frames can be decoded"
TRUNCATED = "the file is truncated or incomplete"
GET_IT_AGAIN = "copy or download it again"

PieceFinder = Callable[[Sequence[int]], Generator[Frame]]
"""Yields the frames of one piece, or raises a SeekError. Each thread's pieces must ascend."""


class SeekError(Exception):
    """Seeking cannot be sure of a frame, so it has to be found by counting from the start."""


class Reader(Protocol):
    """Opens its file afresh for each call, and raises a VideoError for one that it cannot use."""

    def header(self) -> Header: ...

    def packet_index(self) -> FrameIndex | None:
        """Return the frames' index, if it can be known for sure without decoding them."""

    def read_through(self) -> Generator[Frame, None, FrameIndex]:
        """Yield every frame in display order, then return their index."""

    def seeking(self, index: FrameIndex, threads: int) -> AbstractContextManager[PieceFinder]:
        """Give each thread that asks for a piece a decoder of its own, with `threads` threads."""
