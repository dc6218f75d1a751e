"""A network and its processor, from the Hub or a folder."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from ..devices import fast_dtype, find_device
from ..errors import ModelError
from .engine import is_out_of_memory
from .vision import QWEN_TYPES


def load_checkpoint(name: str, *, device_map: str | None = None) -> tuple[Any, Any]:
    """Return the network, on its device, and its processor.

    With a `device_map`, accelerate places the layers. ZeroGPU allows only the plain `.to()`.
    """
    if name.startswith(("/", ".")) and not Path(name).is_dir():
        raise ModelError(f"Cannot load the model {name}: there is no such folder.")
    device = find_device()
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        # Qwen's 3-D patch convolution is reported to be very slow on some GPUs. This swaps in
        # the linear layer that it amounts to.
        fusion = {"patch_embeddings": True} if config.model_type in QWEN_TYPES else None
        network: Any = AutoModelForImageTextToText.from_pretrained(
            name,
            dtype=fast_dtype(device),
            device_map=device_map or None,
            fusion_config=fusion,
            trust_remote_code=False,
        )
        processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)
        if not device_map:
            network.to(device)
    except Exception as error:  # the hub, safetensors and torch each raise their own kinds
        raise ModelError(f"Cannot load the model {name}: {_explain(error)}") from error
    if not processor.chat_template:
        raise ModelError(f"Cannot use the model {name}: it has no chat template.")
    tokenizer = processor.tokenizer
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token  # a batch needs padding
    return network, processor


def _explain(error: Exception) -> str:
    if is_out_of_memory(error):
        return "it does not fit in memory. Choose a smaller one."
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{cause}. Give the Hub name of an image-text model, or a folder that holds one."
