"""The machine behind the page: the only way in which the page reaches a neural network."""

import os
import platform
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from gradio.utils import is_zero_gpu_space

from ..backbones import HSV, Embedder, input_size
from ..errors import ModelError
from ..progress import holding
from ..vlm import Model, default_model_name, load_model
from ..vlm.catalog import named_model
from .jobs import announce
from .settings import require_listed

QUICK_BACKBONE = "resnet18"
GPU_BACKBONE = "resnet50"
TRIAL_FRAMES, MOST_TRIALS = 8, 4
RETRY_SECONDS = 30  # a failed download takes most of a minute, and all who waited would repeat it


class Runtime:
    """Runs networks in this process. A subclass can run them elsewhere, as ZeroGPU must."""

    spends_quota = False  # if so, no network runs until the visitor agrees

    def __init__(self) -> None:
        self.embedder = Embedder()
        self.default_backbone = GPU_BACKBONE if _seems_to_have_gpu() else QUICK_BACKBONE
        # The default comes first. Unless the operator listed them, there are none until `warm_up`,
        # because choosing one imports torch.
        self.model_names = _listed_models()
        self.is_warm = False
        self._speeds: dict[str, list[float]] = defaultdict(list)
        self._failed: dict[str, tuple[float, str]] = {}  # when, and why
        self._models: dict[str, Model] = {}
        self._loading = threading.Lock()

    @property
    def model_name(self) -> str | None:
        return next(iter(self.model_names), None)

    def warm_up(self) -> None:
        """Choose the model and load the default backbone, ahead of their first use."""
        try:
            self._choose_model()
        finally:
            if self.default_backbone != HSV:
                self.frames_per_second(self.default_backbone)
        self.is_warm = True

    def model(self, name: str | None = None) -> Model:
        """Return one of `model_names`, or else the first. Its first use loads it."""
        self._choose_model()
        name = name or self.model_names[0]
        require_listed("model", name, self.model_names)
        if name not in self._models:
            with self._turn_to_load("Loading the model", name):
                self._models[name] = load_model(name)
        return self._models[name]

    def frames_per_second(self, backbone: str) -> float:
        """Time a few blank frames at its first uses. The best counts, as a busy spell passes."""
        speeds = self._speeds[backbone]
        if not speeds:
            with self._turn_to_load("Loading the backbone", backbone):
                speeds.append(self._trial(backbone))
        if len(speeds) < MOST_TRIALS:
            speeds.append(self._trial(backbone))
        return max(speeds)

    def _choose_model(self) -> None:
        if not self.model_names and (name := named_model()):  # no load waits for a chat server
            self.model_names = (name,)
        elif not self.model_names:
            with self._turn_to_load("Choosing a model"):
                self.model_names = (default_model_name(),)

    def _trial(self, backbone: str) -> float:
        width, height = input_size(backbone)
        start = time.perf_counter()
        self.embedder.embed(backbone, np.zeros((TRIAL_FRAMES, height, width, 3), np.uint8))
        return TRIAL_FRAMES / (time.perf_counter() - start)

    @contextmanager
    def _turn_to_load(self, stage: str, name: str = "") -> Iterator[None]:
        """Load one thing at a time: loading imports torch's modules and alters its globals."""
        announce(stage)
        with holding(self._loading, stage):
            if (failed := self._failed.get(name)) and time.monotonic() - failed[0] < RETRY_SECONDS:
                raise ModelError(failed[1])
            try:
                yield
            except ModelError as error:
                self._failed[name] = time.monotonic(), str(error)
                raise


def default_runtime() -> Runtime:
    """Return the runtime that suits this machine."""
    if not is_zero_gpu_space():
        return Runtime()
    from .zerogpu import ZeroGpuRuntime

    return ZeroGpuRuntime()


def _listed_models() -> tuple[str, ...]:
    names = (name.strip() for name in os.environ.get("FRAMESIFT_MODELS", "").split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _seems_to_have_gpu() -> bool:
    """Guess without torch, which takes seconds to import. Only a preselection rests on it."""
    is_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    has_nvidia = shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    return bool(is_apple_silicon or has_nvidia or is_zero_gpu_space())
