"""Encoders from timm, open_clip and transformers, which take seconds to import."""

from functools import cache
from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub import snapshot_download
from timm.data.config import resolve_model_data_config
from timm.layers.helpers import to_2tuple
from torch.fx.experimental.optimization import fuse

from ..errors import InputError
from .catalogue import BACKBONES
from .encoder import Encoder, place

CONFIG_FILES = ["*.json", "*.model", "*.txt"]  # with the tokenizer
LONGCLIP_TOKENS = 248


def load_by_name(model: str) -> Encoder:
    """Load a folder, a timm name, a repository on the Hub or an open_clip name."""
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
        raise InputError(
            f"backbone must be one of {', '.join(BACKBONES)}, a timm or open_clip model, "
            f"or a folder; got {model!r}"
        )
    tag = tag or tags[0]
    needs_quick_gelu = open_clip.get_pretrained_cfg(name, tag).get("quick_gelu")
    return name.removesuffix("-quickgelu") + ("-quickgelu" if needs_quick_gelu else ""), tag


def _load_timm(name: str) -> Encoder:
    model = timm.create_model(name, pretrained=True, num_classes=0).eval()
    config = resolve_model_data_config(model)
    if isinstance(model, timm.models.ResNet):
        model = fuse(model)  # folds batch norm into the convolutions: a third quicker on CPU
    model = place(model.to(memory_format=torch.channels_last))
    _, height, width = config["input_size"]
    return Encoder(name, model, (width, height), config["mean"], config["std"])


def _load_open_clip(name: str, *, tokenizer: str, tag: str | None = None) -> Encoder:
    import open_clip

    model = open_clip.create_model(name, pretrained=tag, require_pretrained=True)
    config = open_clip.get_model_preprocess_cfg(model)
    height, width = to_2tuple(config["size"])
    get_tokenizer = cache(open_clip.get_tokenizer)  # slow to load, and frames do not need it
    place(model.eval().visual)  # a query is quick on the CPU, and there it costs no GPU quota

    def encode_texts(texts: list[str]) -> torch.Tensor:
        vectors: torch.Tensor = model.encode_text(get_tokenizer(tokenizer)(texts))
        return vectors

    return Encoder(name, model.visual, (width, height), config["mean"], config["std"], encode_texts)


def load_longclip(name: str) -> Encoder:
    """Long-CLIP is CLIP with more text positions, which its published config may not say."""
    from transformers import CLIPConfig, CLIPModel, CLIPProcessor

    config: Any = CLIPConfig.from_pretrained(name)
    config.text_config.max_position_embeddings = LONGCLIP_TOKENS
    model: Any = CLIPModel.from_pretrained(name, config=config, dtype=torch.float32)
    processor: Any = CLIPProcessor.from_pretrained(name)
    model.vision_model.register_forward_hook(lambda _module, _inputs, output: output.pooler_output)
    pictures = place(torch.nn.Sequential(model.vision_model, model.visual_projection))

    def encode_texts(texts: list[str]) -> torch.Tensor:
        options = {"padding": True, "truncation": True, "max_length": LONGCLIP_TOKENS}
        tokens = processor.tokenizer(texts, return_tensors="pt", **options)
        vectors: torch.Tensor = model.get_text_features(**tokens).pooler_output
        return vectors

    side, colours = config.vision_config.image_size, processor.image_processor
    return Encoder(
        name, pictures, (side, side), colours.image_mean, colours.image_std, encode_texts
    )
