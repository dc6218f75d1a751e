"""What the rest of framesift asks of a video, whether it is a file or frames in memory."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

from .downscaling import Downscaled
from .pixels import Pixels, Size
from .timeline import Timeline

Result = TypeVar("Result")

BATCH_FRAMES = 32  # the most in a batch of `Source.map_batches`


@dataclass(frozen=True)
class Header:
    """What is known without reading a video through.

    Attributes:
        size: The first frame's, as a player shows it.
        seconds: The duration that the file claims, if any. The true one is in `Timeline`.
        frames: The number that it claims, or an estimate, if there is either.
        container: FFmpeg's name for it, as with `codec` and `pixel_format`. Frames in memory have
            none of the three.
        has_hidden_start: Whether an edit list hides frames before the first, as in a file that was
            trimmed without being encoded again.
    """

    size: Size
    seconds: float | None
    frames: int | None
    container: str = ""
    codec: str = ""
    pixel_format: str = ""
    has_hidden_start: bool = False


class Frame(Protocol):
    """A decoded frame, which costs nothing more until its pixels are asked for."""

    @property
    def size(self) -> Size:
        """Its size as a player shows it."""

    @property
    def pts_seconds(self) -> float:
        """Its raw timestamp: good for estimating a frame rate. True times are in `Timeline`."""

    def pixels(self, size: Size | None = None) -> Pixels:
        """Return the whole picture, upright, stretched to `size` if that is given."""

    def downscale(self, size: Size) -> Downscaled:
        """Return a rough copy of the whole picture, upright, far sooner than `pixels` can."""


class Source(Protocol):
    """A video's frames and times."""

    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def header(self) -> Header:
        """What is known from its start alone."""

    @property
    def timeline(self) -> Timeline:
        """Every frame's true time. It may have to read the video through, unless a pass has."""

    @property
    def quick_timeline(self) -> Timeline | None:
        """The timeline, if it is known or can be without decoding the video."""

    def frames(self) -> Generator[Frame]:
        """Yield every frame in display order."""

    def frames_at(self, indices: Iterable[int]) -> Generator[Frame]:
        """Yield the frames with these numbers, which must ascend."""

    def map_batches(
        self,
        measure: Callable[[Iterator[Frame]], Result],
        *,
        start: int,
        stop: int | None = None,
        while_waiting: Callable[[], None],
    ) -> Generator[Result]:
        """Measure consecutive frames in batches, on as many cores as can help.

        Args:
            measure: Takes all of a batch's frames. It runs in other threads, several at once, and
                should keep no more than a thumbnail of each. Batches may begin at any frame.
            start: The first frame.
            stop: The frame after the last. None reads to the end, and so finds the timeline.
            while_waiting: Called several times a second during a wait. It may raise to stop.

        Yields:
            What `measure` returned, in display order.
        """
