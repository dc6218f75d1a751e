"""Running networks in the server's own process."""

import os
import platform
import shutil
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from gradio.utils import is_zero_gpu_space

from ...backbones import HSV, Embedder, input_size
from ...loading import turn_to_build
from ...vlm import Model, default_model_name, load_model
from ...vlm.catalog import configured_model_name
from ..resources.jobs import announce
from ..resources.limits import require_listed
from ..resources.rates import RateEstimator

CPU_BACKBONE = "resnet18"
GPU_BACKBONE = "resnet50"
TRIAL_FRAMES = 8
MOST_TRIALS = 3
UNUSABLE_GPU = (
    "The server has an NVIDIA GPU that PyTorch cannot use, so networks run on the CPU. "
    "Its driver is probably too old. Update it, or install PyTorch for an older CUDA."
)


@dataclass(frozen=True)
class ModelRates:
    """A model's seconds for each frame."""

    reading: RateEstimator  # for a frame that it has not seen before
    answering: RateEstimator  # for every frame in a prompt


class Runtime:
    """Runs networks in this process. A subclass can run them elsewhere, as ZeroGPU must.

    Attributes:
        embedder: How videos reach the backbones.
        default_backbone: The one that a new session starts with.
        model_names: The models that visitors may choose, with the default first. Unless the
            operator listed them, there are none until `warm_up`, as choosing one imports torch.
        model_rates: How quick each model has been, by its name.
        gpu_warning: Why the machine's GPU goes unused, once a network has been asked for.
        is_warm: Whether `warm_up` has finished.
    """

    spends_quota = False  # if so, no row runs a network until the visitor agrees

    def __init__(self) -> None:
        self.embedder = Embedder()
        self.default_backbone = GPU_BACKBONE if _seems_to_have_gpu() else CPU_BACKBONE
        self.model_names = _listed_models()
        self.model_rates: dict[str, ModelRates] = defaultdict(self._guess_model_rates)
        self.gpu_warning: str | None = None
        self.is_warm = False
        self._has_checked_gpu = False
        self._network_rates: dict[str, RateEstimator] = {}  # of those that are loaded

    @property
    def model_name(self) -> str | None:
        """The default model, once it is known."""
        return next(iter(self.model_names), None)

    def warm_up(self) -> None:
        """Choose the model and load the default backbone, ahead of their first use."""
        try:
            self._choose_model()
        finally:
            if self.default_backbone != HSV:
                self.seconds_to_embed(self.default_backbone, TRIAL_FRAMES)
        self.is_warm = True

    def model(self, name: str | None = None) -> Model:
        """Return a model. Its first use loads it.

        Args:
            name: One of `model_names`, or None for the first.

        Raises:
            InputError: The name is not listed.
            ModelError: The model cannot be loaded.
        """
        self._choose_model()
        name = name or self.model_names[0]
        require_listed("model", name, self.model_names)
        announce("Loading the model")
        model = load_model(name)
        if model.device == "cpu":
            self._check_gpu()
        return model

    def load_network(self, network: str) -> None:
        """Load a backbone or TransNet, unless it is loaded already.

        Raises:
            ModelError: It cannot be loaded.
        """
        if network not in self._network_rates:
            announce("Loading the backbone")
            self._check_gpu()
            self._embed_blank_frames(network)
            self._network_rates.setdefault(network, RateEstimator(guess=0))

    def seconds_to_embed(self, network: str, frames: int) -> float:
        """Estimate a pass through a network. The first few estimates each time some blank frames.

        Raises:
            ModelError: The network cannot be loaded.
        """
        self.load_network(network)
        rate = self._network_rates[network]
        if rate.runs < MOST_TRIALS:
            with rate.timing(TRIAL_FRAMES):
                self._embed_blank_frames(network)
        return rate.seconds_for(frames)

    def _choose_model(self) -> None:
        if self.model_names:
            return
        name = configured_model_name()  # outside the turn, so that no load waits for a chat server
        if not name:
            with turn_to_build():  # choosing imports torch
                name = default_model_name()
        self.model_names = (name,)

    def _guess_model_rates(self) -> ModelRates:
        if self.default_backbone == GPU_BACKBONE:
            return ModelRates(reading=RateEstimator(guess=0.05), answering=RateEstimator(guess=0.3))
        return ModelRates(reading=RateEstimator(guess=1.7), answering=RateEstimator(guess=0.4))

    def _embed_blank_frames(self, network: str) -> None:
        width, height = input_size(network)
        self.embedder.embed(network, np.zeros((TRIAL_FRAMES, height, width, 3), np.uint8))

    def _check_gpu(self) -> None:
        """Set `gpu_warning`. Only the first call waits for the turn to import torch."""
        if self._has_checked_gpu:
            return
        with turn_to_build():
            from ...devices import has_unusable_gpu

        if has_unusable_gpu():
            self.gpu_warning = UNUSABLE_GPU
        self._has_checked_gpu = True


def _listed_models() -> tuple[str, ...]:
    names = (name.strip() for name in os.environ.get("FRAMESIFT_MODELS", "").split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _seems_to_have_gpu() -> bool:
    """Guess without torch, which takes seconds to import. Only a preselection rests on it."""
    is_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    has_nvidia = shutil.which("nvidia-smi") and os.environ.get("CUDA_VISIBLE_DEVICES") != ""
    return bool(is_apple_silicon or has_nvidia or is_zero_gpu_space())
