"""Small pictures of picked frames, on disk for the browser to fetch."""

import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from ..analysis import Video
from ..export import image_name
from ..progress import holding

STILL_PIXELS = 384 * 216
MOST_AHEAD = 2000  # a video of no more frames has all of them fetched while the visitor reads
MOST_STILLS = 4096  # about 80 MB, and more than the most rows show at the largest budget


class Stills:
    """Fetches each frame once. Frames that several rows want at once share one pass."""

    def __init__(self, video: Video, folder: Path) -> None:
        self._video, self._folder = video, folder
        self._paths: dict[int, Path] = {}  # least recently wanted first
        self._lock = threading.Lock()

    def path(self, index: int) -> Path | None:
        return self._paths.get(index)

    def fetch(self, indices: Iterable[int]) -> None:
        with holding(self._lock, "Fetching frames"):
            missing = []
            for index in indices:
                if path := self._paths.get(index):
                    del self._paths[index]
                    self._paths[index] = path
                else:
                    missing.append(index)
            if not missing:
                return
            for index, image in self._video.iter_images(missing, max_pixels=STILL_PIXELS):
                self._paths[index] = _save(image, self._folder / image_name(index))
                if len(self._paths) > MOST_STILLS:
                    self._paths.pop(next(iter(self._paths))).unlink()

    def fetch_ahead(self) -> None:
        """Fetch all of a short video, so that a new budget decodes nothing. Holds up no `fetch`."""
        # On Linux a thread, and those that it starts, has its own priority. At the lowest, a busy
        # machine can leave it waiting with the GIL in hand, which stalls every visitor.
        if sys.platform == "linux":
            os.nice(5)
        if (frames := len(self._video.timeline)) <= MOST_AHEAD:
            missing = [index for index in range(frames) if index not in self._paths]
            for index, image in self._video.iter_images(missing, max_pixels=STILL_PIXELS):
                path = _save(image, self._folder / f"ahead_{image_name(index)}")
                self._paths.setdefault(index, path)


def _save(image: Image.Image, path: Path) -> Path:
    image.save(path, quality=85)
    return path
