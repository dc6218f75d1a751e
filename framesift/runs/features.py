"""The disk cache of features: what a frozen network has made of a video, kept between runs."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..analysis import Video
from ..backbones import HSV
from ..files import atomic_write
from ..video import VideoFile
from .plans import backbone_identity


class DiskCache:
    """One network's outputs, in files that are named by the content that they were made from.

    So nothing is taken for another network's or another video's, and processes may share a folder.

    Args:
        folder: It may hold the caches of many networks.
        network: Whatever tells this network's outputs from another's.
    """

    def __init__(self, folder: Path, network: str) -> None:
        digest = hashlib.sha256(network.encode(errors="surrogateescape"))
        self._folder = folder / digest.hexdigest()[:16]

    def file(self, key: str) -> Path:
        """Return where an entry is, or would be."""
        return self._folder / key

    @contextmanager
    def write(self, key: str) -> Iterator[Path]:
        """Give a path to write an entry to, which appears whole or not at all."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(self.file(key)) as partial:
            yield partial


@contextmanager
def cached_features(folder: Path | None, video: Video, backbone: str | None) -> Iterator[bool]:
    """Give a video the features that the cache holds, and on leaving store any new ones.

    Args:
        folder: The cache. With None, nothing is kept.
        video: Frames in memory are not kept.
        backbone: Only a neural network's features are kept.

    Yields:
        Whether any features came from the cache.
    """
    content = video.source.fingerprint if isinstance(video.source, VideoFile) else None
    if not (folder and content and backbone and backbone != HSV):
        yield False
        return
    cache = DiskCache(folder, f"{backbone} {backbone_identity(backbone)}")
    key = f"{content}.npz"
    restored = 0
    if cache.file(key).exists():
        with np.load(cache.file(key)) as saved:
            video.feature_store(backbone).put(saved["indices"], saved["vectors"])
            restored = len(saved["indices"])
    store = video.feature_store(backbone)
    try:
        yield restored > 0
    finally:  # a pass that was stopped keeps what it did
        indices = np.flatnonzero(store.known)
        if len(indices) > restored:
            with cache.write(key) as partial:
                np.savez(partial, indices=indices, vectors=store.get(indices))
