"""What frozen networks make of frames, kept on disk so that each is computed once."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ..backbones import Embedder, Features, embed, model_of
from ..files import replacing
from ..video import Pixels
from ..vlm.cache import frame_key


class FrozenFeatures:
    """One network's outputs, in a file for each frame that is named by the frame's pixels."""

    def __init__(self, folder: Path, network: str) -> None:
        self._folder = folder / hashlib.sha256(network.encode()).hexdigest()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)

    def files_of(
        self, images: Sequence[Image.Image], compute: Callable[[list[Image.Image]], list[bytes]]
    ) -> list[Path]:
        """Return each image's file, after computing those that are missing."""
        files = [self._folder / frame_key(image).replace(":", "-") for image in images]
        missing = {
            file: image for file, image in zip(files, images, strict=True) if not file.exists()
        }
        computed = compute([*missing.values()]) if missing else []
        for file, features in zip(missing, computed, strict=True):
            with replacing(file) as partial:
                partial.write_bytes(features)
        return files


def keeping_embedder(folder: Path, backbone: str) -> Embedder:
    """Return an embedder of frames that keeps its vectors in the folder."""
    kept = FrozenFeatures(folder, f"{backbone} {model_of(backbone)}")

    def compute(images: list[Image.Image]) -> list[bytes]:
        return [vector.tobytes() for vector in embed(backbone, np.stack(images))]  # type: ignore[arg-type]

    def embed_once(_: str, frames: Pixels | list[str]) -> Features:
        files = kept.files_of([Image.fromarray(frame) for frame in np.asarray(frames)], compute)
        return np.stack([np.fromfile(file, np.float32) for file in files])

    return Embedder(embed_once)
