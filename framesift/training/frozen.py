"""What a frozen network makes of single frames, kept in the disk cache."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ..backbones import Embedder, Features, embed
from ..runs.features import DiskCache
from ..runs.plans import backbone_identity
from ..video import Pixels
from ..vlm.cache import frame_key


def frame_files(
    cache: DiskCache,
    images: Sequence[Image.Image],
    compute: Callable[[list[Image.Image]], list[bytes]],
) -> list[Path]:
    """Return each image's file in the cache, after computing those that are missing."""
    keys = [frame_key(image).replace(":", "-") for image in images]
    missing = {
        key: image for key, image in zip(keys, images, strict=True) if not cache.file(key).exists()
    }
    computed = compute(list(missing.values())) if missing else []
    for key, features in zip(missing, computed, strict=True):
        with cache.write(key) as partial:
            partial.write_bytes(features)
    return [cache.file(key) for key in keys]


def keeping_embedder(folder: Path, backbone: str) -> Embedder:
    """Return an embedder of frames that keeps its vectors in the folder."""
    cache = DiskCache(folder, f"{backbone} {backbone_identity(backbone)}")

    def compute(images: list[Image.Image]) -> list[bytes]:
        return [vector.tobytes() for vector in embed(backbone, np.stack(images))]  # type: ignore[arg-type]

    def embed_once(_: str, frames: Pixels | list[str]) -> Features:
        images = [Image.fromarray(frame) for frame in np.asarray(frames)]
        files = frame_files(cache, images, compute)
        return np.stack([np.fromfile(file, np.float32) for file in files])

    return Embedder(embed_once)
