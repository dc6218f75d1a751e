"""An LFS checkpoint: TSNet's weights in safetensors, with a JSON record in the header."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy

from ...backbones import Features
from ...errors import ModelError
from ...files import atomic_write

FORMAT_VERSION = 1
RECORD_KEY = "framesift_lfs"
CHECKPOINT_NAME = "lfs.safetensors"


@dataclass(frozen=True, kw_only=True)
class Design:
    """All that is needed to use the weights. The four switches are ablations of Table 5."""

    backbone: str
    fps: float
    features: int
    hidden: int = 128
    alpha: float = 0.5
    stratified: bool = True
    second_convolution: bool = True
    gating: bool = True
    normalised: bool = True


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """`training` says how the weights came about: the settings, the data and the losses."""

    design: Design
    weights: dict[str, Features]
    training: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> "Checkpoint":
        """Read a checkpoint's file.

        Raises:
            ModelError: It cannot be read, is not a checkpoint, or is of a later format.
        """
        try:
            with safetensors.safe_open(path, "numpy") as file:
                record = json.loads((file.metadata() or {})[RECORD_KEY])
            weights = safetensors.numpy.load_file(path)
        except OSError as error:
            raise ModelError(f"the checkpoint {path} cannot be read: {error}") from error
        except (safetensors.SafetensorError, KeyError) as error:
            raise ModelError(f"{path} is not a checkpoint from framesift train-lfs") from error
        if record["version"] != FORMAT_VERSION:
            raise ModelError(
                f"{path} has format version {record['version']!r}; "
                f"this framesift reads version {FORMAT_VERSION}"
            )
        return cls(Design(**record["design"]), weights, record["training"])

    def save(self, path: Path) -> None:
        """Write the file whole or not at all."""
        record = {
            "version": FORMAT_VERSION,
            "design": asdict(self.design),
            "training": self.training,
        }
        with atomic_write(path) as partial:
            partial.write_bytes(
                safetensors.numpy.save(self.weights, {RECORD_KEY: json.dumps(record)})
            )
