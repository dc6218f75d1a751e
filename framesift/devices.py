"""Where neural networks run, and in what precision."""

import functools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .progress import holding

# PyTorch's backend for Apple's GPU crashes the process when two threads use it at once.
ONE_THREAD_DEVICES = {"mps"}

_one_thread = threading.Lock()

logger = logging.getLogger(__name__)


def find_device() -> torch.device:
    """Return CUDA, Apple silicon or the CPU: the first that this machine has."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        return torch.device("mps")
    _warn_of_unusable_gpu()
    return torch.device("cpu")


def has_unusable_gpu() -> bool:
    """Say whether there is an NVIDIA GPU that PyTorch cannot use."""
    # Counting asks the driver, and does not need CUDA to start.
    return torch.cuda.device_count() > 0 and not torch.cuda.is_available()


@functools.cache  # so that it is said once
def _warn_of_unusable_gpu() -> None:
    if has_unusable_gpu():
        logger.warning(
            "This machine has an NVIDIA GPU that PyTorch cannot use, so networks run on the CPU. "
            "Its driver is probably too old for CUDA %s. Update the driver, or install a build of "
            "PyTorch for an older CUDA.",
            torch.version.cuda,
        )


@contextmanager
def turn_to_use(device: torch.device) -> Iterator[None]:
    """Hold a device that only one thread may use at a time. The wait can be stopped."""
    if device.type not in ONE_THREAD_DEVICES:
        yield
        return
    with holding(_one_thread, "Waiting for the GPU"):
        try:
            yield
        finally:
            torch.get_device_module(device).synchronize()


def fast_dtype(device: torch.device) -> torch.dtype:
    """Return half precision where the hardware has it. Emulated, it is slower than full."""
    if device.type == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    if device.type == "cuda" and torch.cuda.get_device_capability() >= (8, 0):
        return torch.bfloat16
    return torch.float16


def language_model_dtype(device: torch.device) -> torch.dtype:
    """Return `fast_dtype`, but bfloat16 on Apple's GPU: Qwen's activations can overflow float16."""
    if device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0):
        return torch.bfloat16
    return fast_dtype(device)
