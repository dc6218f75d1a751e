"""The machine behind the page: the only way in which the page reaches a neural network."""

import os
import platform
import shutil
import threading
import time
from contextlib import AbstractContextManager

import numpy as np

from ..backbones import HSV, Embedder, input_size
from ..progress import holding
from ..vlm import Model, default_model_name, load_model
from ..vlm.catalog import SMALL_MODEL
from .jobs import announce

QUICK_BACKBONE = "resnet18"
GPU_BACKBONE = "resnet50"
TRIAL_FRAMES = 8


class Runtime:
    """Runs networks in this process. A subclass can run them elsewhere, as ZeroGPU must."""

    def __init__(self) -> None:
        self.embedder = Embedder()
        self.default_backbone = GPU_BACKBONE if _seems_to_have_gpu() else QUICK_BACKBONE
        self.model_name: str | None = None  # choosing it imports torch, so `warm_up` does
        self._frames_per_second: dict[str, float] = {}
        self._model: Model | None = None
        self._loading = threading.Lock()

    @property
    def model_is_stand_in(self) -> bool:
        return self.model_name == SMALL_MODEL

    def warm_up(self) -> None:
        """Choose the model and load the default backbone, ahead of their first use."""
        with self._turn_to_load("Choosing a model"):
            self.model_name = default_model_name()
        if self.default_backbone != HSV:
            self.frames_per_second(self.default_backbone)

    def model(self) -> Model:
        """Return the vision-language model, which the first call loads."""
        if self._model is None:
            with self._turn_to_load("Loading the model"):
                self._model = load_model()
        return self._model

    def frames_per_second(self, backbone: str) -> float:
        """Time a few blank frames. The best speed yet counts, as a busy moment soon passes."""
        if backbone not in self._frames_per_second:
            with self._turn_to_load("Loading the backbone"):
                self._frames_per_second[backbone] = self._trial(backbone)
        speed = max(self._frames_per_second[backbone], self._trial(backbone))
        self._frames_per_second[backbone] = speed
        return speed

    def _trial(self, backbone: str) -> float:
        width, height = input_size(backbone)
        start = time.perf_counter()
        self.embedder.embed(backbone, np.zeros((TRIAL_FRAMES, height, width, 3), np.uint8))
        return TRIAL_FRAMES / (time.perf_counter() - start)

    def _turn_to_load(self, stage: str) -> AbstractContextManager[None]:
        """Load one thing at a time: loading imports torch's modules and alters its globals."""
        announce(stage)
        return holding(self._loading, stage)


def _seems_to_have_gpu() -> bool:
    """Guess without torch, which takes seconds to import. Only a preselection rests on it."""
    is_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    has_nvidia = shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    return bool(is_apple_silicon or has_nvidia or os.environ.get("SPACES_ZERO_GPU"))
