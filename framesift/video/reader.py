"""What `VideoFile` asks of the code that knows a file's format."""

from collections.abc import Generator
from typing import Protocol

from .index import FrameIndex
from .source import Frame, Header

NO_FRAMES = "none of its frames can be decoded"
TRUNCATED = "the file is truncated or incomplete"
GET_IT_AGAIN = "copy or download it again"


class Reader(Protocol):
    """Opens its file afresh for each call, and raises a VideoError for one that it cannot use."""

    def header(self) -> Header: ...

    def read_through(self) -> Generator[Frame, None, FrameIndex]:
        """Yield every frame in display order, then return their index."""

    def seek(self, wanted: list[int], index: FrameIndex) -> Generator[Frame]:
        """Yield the frames with these ascending numbers, for as long as seeking is sure of them."""
