"""Features kept in a folder between runs."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..analysis import Video
from ..backbones import HSV, model_of
from ..files import replacing
from ..video import VideoFile


@contextmanager
def features_kept_in(folder: Path | None, video: Video, network: str | None) -> Iterator[bool]:
    """Restore a video's features, say whether there were any, and on leaving save new ones.

    A file is named by the video's content and the model, so none is ever taken for another's.
    """
    if not (folder and network and network != HSV and isinstance(video.source, VideoFile)):
        yield False
        return
    with video.source.path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    digest.update(f"{network} {model_of(network)}".encode())
    file, restored = folder / f"{digest.hexdigest()[:32]}.npz", 0
    if file.exists():
        with np.load(file) as saved:
            video.feature_store(network).put(saved["indices"], saved["vectors"])
            restored = len(saved["indices"])
    yield restored > 0
    store = video.feature_store(network)
    if len(indices := np.flatnonzero(store.known)) > restored:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(file) as partial:
            np.savez(partial, indices=indices, vectors=store.get(indices))
