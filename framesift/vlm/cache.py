"""Vision features, kept by what the frame shows, so samplers and questions share them."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable

from PIL import Image


def frame_key(image: Image.Image) -> str:
    """Return a key that only frames with the same size and pixels share."""
    return f"{image.width}x{image.height}:{hashlib.sha256(image.tobytes()).hexdigest()}"


class FeatureCache:
    """Holds at most `max_bytes`, dropping the least recently used. Safe to share among threads."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.held_bytes = 0
        self._features: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, keys: Iterable[str]) -> dict[str, bytes]:
        """Return the features of those keys that are held."""
        with self._lock:
            found = {key: self._features[key] for key in keys if key in self._features}
            for key in found:
                self._features.move_to_end(key)
            return found

    def add(self, key: str, features: bytes) -> None:
        """Keep a frame's features, as the most recently used."""
        with self._lock:
            replaced = self._features.pop(key, b"")
            self.held_bytes += len(features) - len(replaced)
            self._features[key] = features
            while self.held_bytes > self.max_bytes:
                _, oldest = self._features.popitem(last=False)
                self.held_bytes -= len(oldest)

    def clear(self) -> None:
        """Drop everything."""
        with self._lock:
            self._features.clear()
            self.held_bytes = 0
