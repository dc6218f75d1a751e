"""Small pictures of picked frames, on disk for the browser to fetch."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from ...analysis import Video
from ...export import image_name
from ...progress import holding
from ..resources.jobs import BackgroundJob

THUMBNAIL_PIXELS = 384 * 216
MOST_THUMBNAILS = 4096  # about 80 MB, and more than the most rows show at the largest budget
MOST_PREFETCHED = 2000  # a video of no more frames has all of them fetched during a lull


class Thumbnails:
    """Fetches each frame once. Frames that several rows want at once share one pass."""

    def __init__(self, video: Video, folder: Path) -> None:
        self._video = video
        self._folder = folder
        self._paths: dict[int, Path] = {}  # least recently wanted first
        self._lock = threading.Lock()
        self._prefetching: BackgroundJob[None] | None = None

    def path(self, index: int) -> Path | None:
        """Return a frame's thumbnail, if it has been fetched."""
        return self._paths.get(index)

    def images(self, indices: Iterable[int]) -> Iterator[Image.Image]:
        """Yield thumbnails that have just been fetched."""
        for index in indices:
            with holding(self._lock, "Fetching frames"), Image.open(self._paths[index]) as image:
                image.load()
            yield image

    def fetch(self, indices: Iterable[int]) -> None:
        """Make sure that these frames have thumbnails."""
        with holding(self._lock, "Fetching frames"):
            missing = []
            for index in indices:
                if index in self._paths:
                    self._paths[index] = self._paths.pop(index)  # now the most recently wanted
                else:
                    missing.append(index)
            if not missing:
                return
            for index, image in self._video.iter_images(missing, max_pixels=THUMBNAIL_PIXELS):
                self._paths[index] = _save(image, self._folder / image_name(index))
                if len(self._paths) > MOST_THUMBNAILS:
                    oldest = next(iter(self._paths))
                    self._paths.pop(oldest).unlink()

    def start_prefetching(self) -> None:
        """Fetch all of a short video, so that a new budget decodes nothing. No `fetch` waits."""
        if self._prefetching is None or self._prefetching.state == "stopped":
            self._prefetching = BackgroundJob(self._prefetch)

    def stop_prefetching(self) -> None:
        if self._prefetching:
            self._prefetching.stop()

    def _prefetch(self) -> None:
        frames = len(self._video.timeline)
        if frames > MOST_PREFETCHED:
            return
        # On Linux a thread, and those that it starts, has its own priority. At the lowest, a busy
        # machine can leave it waiting with the GIL in hand, which stalls every visitor.
        if sys.platform == "linux":
            os.nice(5)
        missing = [index for index in range(frames) if index not in self._paths]
        for index, image in self._video.iter_images(missing, max_pixels=THUMBNAIL_PIXELS):
            # Under another name, since `fetch` may be writing the same frame.
            path = _save(image, self._folder / f"ahead_{image_name(index)}")
            self._paths.setdefault(index, path)


def _save(image: Image.Image, path: Path) -> Path:
    image.save(path, quality=85)
    return path
