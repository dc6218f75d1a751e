"""Small pictures of picked frames, on disk for the browser to fetch."""

import threading
from collections.abc import Iterable
from pathlib import Path

from ..analysis import Video
from ..export import image_name

STILL_PIXELS = 384 * 216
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
        with self._lock:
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
                image.save(path := self._folder / image_name(index), quality=85)
                self._paths[index] = path
                if len(self._paths) > MOST_STILLS:
                    self._paths.pop(next(iter(self._paths))).unlink()
