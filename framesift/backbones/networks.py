"""Loading and running timm and open_clip models."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import timm
import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from timm.data.config import resolve_model_data_config
from timm.layers.helpers import to_2tuple
from torch import nn
from torch.fx.experimental.optimization import fuse

from ..devices import fast_dtype, find_device
from ..errors import ModelError
from ..video import Pixels, Size
from .catalogue import BACKBONES, model_of, weights_setting
from .vectors import Features, unit_length

CONFIG_FILES = ["*.json", "*.model", "*.txt"]  # with the tokenizer

_loading = threading.Lock()


def local_batch_bytes() -> int:
    """Return the bytes of frames to run at once: 8 or 128 frames of 224 px."""
    return (8 if find_device().type == "cpu" else 128) * 224 * 224 * 3


@dataclass
class Network:
    """A picture encoder, with the text encoder that shares its space if it has one."""

    name: str
    pictures: nn.Module
    size: Size
    mean: tuple[float, ...]
    std: tuple[float, ...]
    encode_texts: Callable[[list[str]], torch.Tensor] | None = None

    @torch.inference_mode()
    def embed_frames(self, frames: Pixels) -> Features:
        weight = next(self.pictures.parameters())
        mean, std = (255 * torch.tensor(v, device=weight.device) for v in (self.mean, self.std))
        batches = torch.from_numpy(frames).split(max(1, local_batch_bytes() // frames[0].nbytes))
        try:
            # Permuting leaves the channels last in memory, the layout that convolutions want.
            inputs = (((b.to(weight.device) - mean) / std).permute(0, 3, 1, 2) for b in batches)
            vectors = torch.cat([self.pictures(batch.to(weight.dtype)) for batch in inputs])
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name} ran out of memory; choose a smaller backbone") from error
        return unit_length(vectors.float().cpu().numpy())

    @torch.inference_mode()
    def embed_texts(self, texts: list[str]) -> Features:
        if self.encode_texts is None:
            raise ValueError(f"backbone must read text, as siglip does; {self.name!r} does not")
        return unit_length(self.encode_texts(texts).float().cpu().numpy())


def load_network(backbone: str) -> Network:
    """Load a listed backbone, a timm or open_clip model, or a folder that holds one. Once."""
    with _loading:
        return _load(backbone)


@cache
def _load(backbone: str) -> Network:
    listed = BACKBONES.get(backbone)
    setting = weights_setting(backbone)
    if (model := model_of(backbone)) is None:
        raise ValueError(f"backbone {backbone!r} is not a network")
    try:
        network = _load_by_name(model)
    except (OSError, RuntimeError, json.JSONDecodeError, HFValidationError) as error:
        remedy = f"set {setting} to its folder" if listed else "give its folder as the backbone"
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"backbone {model} could not be loaded ({cause}). "
            f"To use a local copy, download the model's files and {remedy}"
        ) from error
    if listed:
        network.size = listed.side, listed.side
    return network


def _load_by_name(model: str) -> Network:
    if Path(model).is_dir():
        name, folder = f"local-dir:{model}", model
    elif timm.is_model(model.removeprefix("timm/")):
        return _load_timm(model.removeprefix("timm/"))
    elif "/" in model:
        repository = model.removeprefix("hf-hub:")
        name = f"hf-hub:{repository}"
        folder = snapshot_download(repository, allow_patterns=CONFIG_FILES)
    else:
        name, tag = _open_clip_entry(model)
        return _load_open_clip(name, tokenizer=name, tag=tag)
    if Path(folder, "open_clip_config.json").exists():
        return _load_open_clip(name, tokenizer=f"local-dir:{folder}")
    return _load_timm(name)


def _open_clip_entry(model: str) -> tuple[str, str]:
    """Resolve "ViT-B-32:openai", or a bare name, to weights. With no tag they would be random."""
    import open_clip

    name, _, tag = model.partition(":")
    if not (tags := open_clip.list_pretrained_tags_by_model(name)):
        raise ValueError(
            f"backbone must be one of {', '.join(BACKBONES)}, a timm or open_clip model, "
            f"or a folder; got {model!r}"
        )
    tag = tag or tags[0]
    needs_quick_gelu = open_clip.get_pretrained_cfg(name, tag).get("quick_gelu")
    return name.removesuffix("-quickgelu") + ("-quickgelu" if needs_quick_gelu else ""), tag


def _place(model: nn.Module) -> nn.Module:
    device = find_device()
    return model.eval().requires_grad_(False).to(fast_dtype(device)).to(device)


def _load_timm(name: str) -> Network:
    model = timm.create_model(name, pretrained=True, num_classes=0).eval()
    config = resolve_model_data_config(model)
    if isinstance(model, timm.models.ResNet):
        model = fuse(model)  # folds batch norm into the convolutions: a third quicker on CPU
    model = _place(model.to(memory_format=torch.channels_last))
    _, height, width = config["input_size"]
    return Network(name, model, (width, height), config["mean"], config["std"])


def _load_open_clip(name: str, *, tokenizer: str, tag: str | None = None) -> Network:
    import open_clip

    model = open_clip.create_model(name, pretrained=tag, require_pretrained=True)
    config = open_clip.get_model_preprocess_cfg(model)
    height, width = to_2tuple(config["size"])
    get_tokenizer = cache(open_clip.get_tokenizer)  # slow to load, and frames do not need it
    _place(model)

    def encode_texts(texts: list[str]) -> torch.Tensor:
        tokens = get_tokenizer(tokenizer)(texts).to(find_device())
        vectors: torch.Tensor = model.encode_text(tokens)
        return vectors

    return Network(name, model.visual, (width, height), config["mean"], config["std"], encode_texts)
