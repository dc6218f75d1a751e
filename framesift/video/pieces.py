"""Splitting the frames that are wanted into pieces, which decoders can read side by side.

Decoders that each have a piece never wait for each other, as the threads of one decoder do.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from ..batches import map_ahead
from ..cores import usable_cores
from .index import FrameIndex
from .pixels import Size
from .reader import Reader
from .source import Frame, Result

SHORTEST_SEEK_FRAMES = 16  # decoding through a smaller gap is quicker than refilling the decoder
SHORTEST_PIECE_FRAMES = 96
SPARE_DECODERS = 1  # beyond the cores, to fill the moments in which another waits for the GIL

# These bound the memory of a pass.
MOST_DECODED_PIXELS = 16 * 1920 * 1080  # of one frame from each decoder
MOST_PIECE_BYTES = 24 * 10**6  # of what is kept of one piece until its turn comes
PIECES_PER_DECODER = 2  # one in hand, and one that waits for a longer piece before it


class Pieces:
    """Some frames of a file, in pieces. Reading them may raise a SeekError.

    Args:
        reader: The file's.
        index: Its frames'.
        wanted: Their numbers, ascending.
        size: The first frame's.
    """

    def __init__(
        self, reader: Reader, index: FrameIndex, wanted: Sequence[int], size: Size
    ) -> None:
        self._reader = reader
        self._index = index
        keyframes = index.seek_table.keyframes if index.seek_table else []
        self._pieces = split_at_keyframes(wanted, keyframes)
        self._decoders = min(len(self._pieces), most_decoders(size))

    def suit_threads(self, bytes_per_frame: int) -> bool:
        """Say whether there are several, of which none would take too much memory."""
        longest = max(map(len, self._pieces), default=0)
        return len(self._pieces) > 1 and longest * bytes_per_frame <= MOST_PIECE_BYTES

    def map(
        self, work: Callable[[Iterator[Frame]], Result], while_waiting: Callable[[], None]
    ) -> Generator[tuple[list[int], Result]]:
        """Yield each piece with what `work` made of all its frames, in another thread."""
        threads_each = math.ceil(usable_cores() / self._decoders)
        with self._reader.seeking(self._index, threads_each) as find:

            def work_on(piece: list[int]) -> tuple[list[int], Result]:
                with closing(find(piece)) as frames:
                    return piece, work(frames)

            yield from map_ahead(
                work_on,
                self._pieces,
                threads=self._decoders,
                ahead=PIECES_PER_DECODER * self._decoders,
                while_waiting=while_waiting,
            )

    def frames(self, bytes_per_frame: int, while_waiting: Callable[[], None]) -> Generator[Frame]:
        """Yield the frames in order. If they lie too thick to keep, one decoder reads them all."""
        if self.suit_threads(bytes_per_frame):
            with closing(self.map(list, while_waiting)) as pieces:
                for _, frames in pieces:
                    yield from frames
        else:
            with self._reader.seeking(self._index, usable_cores()) as find:
                for piece in self._pieces:
                    yield from find(piece)


def split_at_keyframes(wanted: Sequence[int], keyframes: Sequence[int]) -> list[list[int]]:
    """Group ascending frame numbers into pieces, each of which takes one seek.

    With a keyframe every 50 frames, all of 220 frames make 0 to 99, 100 to 199 and 200 to 219.
    The frames 10, 45, 55 and 160 make [10, 45, 55] and [160].
    """
    pieces: list[list[int]] = []
    for number in wanted:
        count = bisect_right(keyframes, number)
        keyframe = keyframes[count - 1] if count else 0
        if not pieces or _is_worth_a_seek(keyframe, pieces[-1]):
            pieces.append([])
        pieces[-1].append(number)
    return pieces


def most_decoders(size: Size) -> int:
    """Return the most decoders that read a video with frames of this size at once."""
    return max(1, min(usable_cores() + SPARE_DECODERS, MOST_DECODED_PIXELS // math.prod(size)))


def _is_worth_a_seek(keyframe: int, piece: list[int]) -> bool:
    if keyframe <= piece[-1]:
        return False
    is_far = keyframe > piece[-1] + SHORTEST_SEEK_FRAMES
    return is_far or keyframe >= piece[0] + SHORTEST_PIECE_FRAMES
