"""Which model to use, with which settings. Each is loaded once."""

import functools
import json
import os
from typing import TYPE_CHECKING

from ..environment import int_setting
from ..errors import InputError
from ..loading import LoadedOnce, turn_to_build
from ..prompt import MAX_PIXELS, MIN_PIXELS

if TYPE_CHECKING:
    from .client import Server
    from .local import LocalModel
    from .remote import ServerModel

SMALL_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"

# Gigabytes for the weights in half precision, with room for a batch of answers. Largest first.
GPU_MODELS = {
    "Qwen/Qwen3-VL-8B-Instruct": 22,
    "Qwen/Qwen3-VL-4B-Instruct": 13,
    "Qwen/Qwen3-VL-2B-Instruct": 7,
}

RESERVED_FIELDS = ("model", "messages", "stream", "n")  # of a request to a chat server


def default_model_name() -> str:
    """Return FRAMESIFT_MODEL, or the chat server's one model, or the largest that fits here.

    Raises:
        InputError: A setting of the chat server is wrong.
        ModelError: The chat server does not answer, or has not exactly one model.
    """
    return configured_model_name() or default_local_model_name()


def configured_model_name() -> str | None:
    """Return the default model if the operator's settings decide it. This imports no torch."""
    name = os.environ.get("FRAMESIFT_MODEL")
    if name:
        return name
    server = _read_server_settings()
    if server:
        from .remote import only_model_name

        return only_model_name(server)
    return None


def default_local_model_name() -> str:
    """Return the largest model that fits this machine."""
    return largest_model_within(_free_gpu_gigabytes())


def largest_model_within(gpu_gigabytes: float) -> str:
    """Return the largest Qwen3-VL that fits, or the small model if none does."""
    for name, needed_gigabytes in GPU_MODELS.items():
        if needed_gigabytes <= gpu_gigabytes:
            return name
    return SMALL_MODEL


def load_model(name: str | os.PathLike[str] | None = None) -> "LocalModel | ServerModel":
    """Return a model, loading it on the first call.

    Args:
        name: A name on the Hugging Face Hub, a folder, or None for `default_model_name()`. With
            FRAMESIFT_SERVER_URL set, it is that server's name for a model, and nothing is loaded.

    Raises:
        InputError: A FRAMESIFT_* setting is wrong.
        ModelError: The model cannot be downloaded or loaded.
    """
    name = os.fspath(name or default_model_name())
    server = _read_server_settings()
    if server:
        return _server_model(name, server, _max_pixels())
    return _local_models.get(name)


def _load(name: str) -> "LocalModel":
    max_pixels = _max_pixels()
    cache_megabytes = int_setting("FRAMESIFT_VISION_CACHE_MB", 1024, minimum=0)

    with turn_to_build():
        from .checkpoint import load_checkpoint
        from .local import LocalModel

    network, processor = load_checkpoint(name, device_map=os.environ.get("FRAMESIFT_DEVICE_MAP"))
    return LocalModel(
        name, network, processor, max_pixels=max_pixels, cache_bytes=cache_megabytes * 2**20
    )


_local_models = LoadedOnce(_load)


@functools.cache
def _server_model(name: str, server: "Server", max_pixels: int) -> "ServerModel":
    from .remote import ServerModel

    return ServerModel(name, server, max_pixels=max_pixels)


def _read_server_settings() -> "Server | None":
    url = os.environ.get("FRAMESIFT_SERVER_URL", "").strip()
    key = os.environ.get("FRAMESIFT_SERVER_KEY", "").strip()
    if not url:
        return None
    # A visitor may read these errors, so they do not quote the values.
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("FRAMESIFT_SERVER_URL must start with http:// or https://")
    if not (key.isascii() and key.isprintable()):
        raise InputError("FRAMESIFT_SERVER_KEY must be one line of ASCII")

    from .client import Server

    return Server(
        url,
        key,
        timeout_seconds=int_setting("FRAMESIFT_SERVER_TIMEOUT", 300),
        requests_at_once=int_setting("FRAMESIFT_SERVER_REQUESTS", 4),
        fields_json=_read_request_fields(),
    )


def _read_request_fields() -> str:
    text = os.environ.get("FRAMESIFT_SERVER_FIELDS", "").strip() or "{}"
    try:
        fields = json.loads(text)
    except json.JSONDecodeError:
        fields = None
    if not isinstance(fields, dict):
        raise InputError(
            'FRAMESIFT_SERVER_FIELDS must be a JSON object, such as {"reasoning_effort": "none"}'
        )
    for name in RESERVED_FIELDS:
        if name in fields:
            raise InputError(f"FRAMESIFT_SERVER_FIELDS must not set {name}")
    return text


def _max_pixels() -> int:
    return int_setting("FRAMESIFT_MAX_PIXELS", MAX_PIXELS, minimum=MIN_PIXELS)


@functools.cache  # loading the default takes memory, which must not change the default
def _free_gpu_gigabytes() -> float:
    import torch

    from ..devices import find_device

    match find_device().type:
        case "cuda":
            return torch.cuda.mem_get_info()[0] / 1e9
        case "mps":
            return torch.mps.recommended_max_memory() / 1e9
        case _:
            return 0
