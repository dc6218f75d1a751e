"""Reading animated WebP, which FFmpeg cannot, with Pillow."""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageSequence
from PIL.WebPImagePlugin import WebPImageFile

from ..errors import VideoError
from .geometry import Geometry
from .index import FrameIndex
from .limits import VideoLimits
from .picture import Renderer
from .reader import GET_IT_AGAIN, TRUNCATED, PieceFinder, SeekError
from .source import Frame, Header
from .timeline import Timeline

# The fields of the file's header. Numbers are little-endian, and sides are stored less one.
HEADER_BYTES = 30
SIGNATURE, BYTES_AFTER_EIGHTH = slice(8, 16), slice(4, 8)
FLAGS, WIDTH, HEIGHT = 20, slice(24, 27), slice(27, 30)
ANIMATION_FLAG = 0x02

# Browsers show a frame for 100 ms if it asks for 10 ms or less.
UNSET_MILLISECONDS = 10
DEFAULT_MILLISECONDS = 100


def is_animated_webp(path: Path) -> bool:
    """Say, by its first bytes, whether this is an animated WebP file that can be opened."""
    try:
        header = _read_header(path) if path.is_file() else b""
    except OSError:
        return False
    is_extended_webp = len(header) == HEADER_BYTES and header[SIGNATURE] == b"WEBPVP8X"
    return is_extended_webp and bool(header[FLAGS] & ANIMATION_FLAG)


class WebPReader:
    """A `Reader` for animated WebP."""

    def __init__(self, path: Path, name: str, limits: VideoLimits) -> None:
        self._path = path
        self._name = name
        self._limits = limits

    def header(self) -> Header:
        with self._open() as animation:
            return Header(animation.size, None, animation.n_frames, "webp", "webp", "rgba")

    def packet_index(self) -> None:
        return None

    def read_through(self) -> Generator[Frame, None, FrameIndex]:
        renderer = Renderer(self._name)
        clock = []
        milliseconds = 0
        with self._open() as animation:
            for image in ImageSequence.Iterator(animation):
                raw = av.VideoFrame.from_ndarray(np.asarray(image.convert("RGBA")), "rgba")
                clock.append(milliseconds / 1000)
                asked = image.info["duration"]  # known only once the frame is decoded
                milliseconds += asked if asked > UNSET_MILLISECONDS else DEFAULT_MILLISECONDS
                self._limits.check(self._name, seconds=milliseconds / 1000)
                yield renderer.wrap(raw, Geometry(), clock[-1])
        return FrameIndex(Timeline(np.array(clock), milliseconds / 1000), clock)

    def seeking(self, index: FrameIndex, threads: int) -> AbstractContextManager[PieceFinder]:
        raise SeekError  # each frame is drawn on the one before it

    @contextmanager
    def _open(self) -> Iterator[WebPImageFile]:
        try:
            self._check_header()
            with WebPImageFile(self._path) as animation:
                self._limits.check(self._name, frames=animation.n_frames)
                yield animation
        except (OSError, EOFError, SyntaxError) as error:  # Pillow's words for a bad file
            raise VideoError(f"{self._name}: damaged beyond reading ({error})") from error

    def _check_header(self) -> None:
        """Opening the file sets aside whole frames, so their size is checked first."""
        header = _read_header(self._path)
        if 8 + int.from_bytes(header[BYTES_AFTER_EIGHTH], "little") > self._path.stat().st_size:
            raise VideoError(f"{self._name}: {TRUNCATED}; {GET_IT_AGAIN}")
        width = int.from_bytes(header[WIDTH], "little") + 1
        height = int.from_bytes(header[HEIGHT], "little") + 1
        for limits in self._limits, VideoLimits(max_pixels=Image.MAX_IMAGE_PIXELS):
            limits.check(self._name, size=(width, height))


def _read_header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)
