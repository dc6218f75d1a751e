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


def caching_embedder(folder: Path, backbone: str) -> Embedder:
    """Return an embedder that runs the backbone once on a frame, in whatever videos it recurs."""
    cache = DiskCache(folder, f"frames {backbone} {backbone_identity(backbone)}")

    def compute(images: list[Image.Image]) -> list[bytes]:
        vectors = embed(backbone, np.stack([np.asarray(image) for image in images]))
        return [vector.astype(np.float32).tobytes() for vector in vectors]

    def embed_once(network: str, inputs: Pixels | list[str]) -> Features:
        if network != backbone or isinstance(inputs, list):
            return embed(network, inputs)
        files = frame_files(cache, [Image.fromarray(frame) for frame in inputs], compute)
        return np.stack([np.fromfile(file, np.float32) for file in files])

    return Embedder(embed_once)
