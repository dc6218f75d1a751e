"""What a frozen network makes of single frames, kept in the disk cache."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from ..runs.features import DiskCache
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
