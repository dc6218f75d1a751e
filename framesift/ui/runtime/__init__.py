"""The only way in which the page reaches a neural network, here or on ZeroGPU."""

from gradio.utils import is_zero_gpu_space

from .local import Runtime

__all__ = ["Runtime", "default_runtime"]


def default_runtime() -> Runtime:
    """Return the runtime that suits this machine."""
    if not is_zero_gpu_space():
        return Runtime()
    from .zerogpu import ZeroGpuRuntime  # importing `spaces` on a Space imports and alters torch

    return ZeroGpuRuntime()
