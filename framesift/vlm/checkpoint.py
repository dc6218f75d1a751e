"""A network and its processor, from the Hub or a folder."""

from pathlib import Path
from typing import Any

from huggingface_hub.errors import HFValidationError
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from ..devices import find_device, language_model_dtype, turn_to_use
from ..errors import ModelError
from ..hub import TRANSFORMERS, HubError, fetch
from ..loading import turn_to_build
from .engine import is_out_of_memory
from .vision import QWEN_TYPES


def load_checkpoint(name: str, *, device_map: str | None = None) -> tuple[Any, Any]:
    """Return a network, on its device, and its processor.

    Args:
        name: A name on the Hugging Face Hub, or a folder.
        device_map: How accelerate is to place the layers. ZeroGPU allows only None.

    Raises:
        ModelError: It cannot be downloaded or loaded, or is not a chat model.
    """
    folder = _find_folder(name)
    device = find_device()
    with turn_to_build(), turn_to_use(device):
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            # Qwen's 3-D patch convolution is reported to be very slow on some GPUs. This swaps in
            # the linear layer that it amounts to.
            fusion = {"patch_embeddings": True} if config.model_type in QWEN_TYPES else None
            network: Any = AutoModelForImageTextToText.from_pretrained(
                folder,
                dtype=language_model_dtype(device),
                device_map=device_map or None,
                fusion_config=fusion,
                trust_remote_code=False,
                use_kernels=False,  # on a GPU it would download code from the Hub
            )
            processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
            if not device_map:
                network.to(device)
        except Exception as error:  # transformers, safetensors and torch each raise their own kinds
            raise _cannot_load(name, error) from error
    if not processor.chat_template:
        raise ModelError(f"Cannot use the model {name}: it has no chat template.")
    tokenizer = processor.tokenizer
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token  # a batch needs padding
    return network, processor


def _find_folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    if name.startswith(("/", ".")):
        raise ModelError(f"Cannot load the model {name}: there is no such folder.")
    try:
        return fetch(name, TRANSFORMERS)
    except (HubError, HFValidationError) as error:
        raise _cannot_load(name, error) from error


def _cannot_load(name: str, error: Exception) -> ModelError:
    if is_out_of_memory(error):
        return ModelError(
            f"Cannot load the model {name}: it does not fit in memory. Choose a smaller one."
        )
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return ModelError(
        f"Cannot load the model {name}: {cause}. "
        "Give the Hub name of an image-text model, or a folder that holds one."
    )
