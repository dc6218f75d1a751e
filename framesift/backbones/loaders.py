"""Encoders from timm, open_clip and transformers, which take seconds to import.

Each loader first fetches its files, and only then takes the turn to build.
"""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import timm
import torch
from timm.data.config import resolve_model_data_config
from timm.layers.helpers import to_2tuple
from torch.fx.experimental.optimization import fuse

from ..errors import InputError
from ..hub import TRANSFORMERS, Layout, fetch
from ..loading import turn_to_build
from .catalog import BACKBONES
from .encoder import Encoder, TextEncoder, place

LONGCLIP_TOKENS = 248

OPEN_CLIP_CONFIG = "open_clip_config.json"
OPEN_CLIP_WEIGHTS = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
TIMM_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
OPEN_CLIP: Layout = ((OPEN_CLIP_CONFIG,), OPEN_CLIP_WEIGHTS)
TIMM: Layout = (("config.json",), TIMM_WEIGHTS)
TOKENIZER: Layout = (("tokenizer_config.json", "tokenizer.json"),)


def load_by_name(model: str) -> Encoder:
    """Load a folder, a timm name, a repository on the Hub or an open_clip name."""
    if Path(model).is_dir():
        return _load_folder(model, Path(model))
    if timm.is_model(model.removeprefix("timm/")):
        return _load_timm_name(model.removeprefix("timm/"))
    if "/" in model:
        return _load_folder(model, _fetch_repository(model.removeprefix("hf-hub:")))
    return _load_open_clip_name(model)


def _fetch_repository(repository: str) -> Path:
    """Return a folder with the repository's files for open_clip, or failing that for timm."""
    folder = fetch(repository, OPEN_CLIP, TIMM)
    if not (folder / OPEN_CLIP_CONFIG).exists():
        if "architecture" in json.loads((folder / "config.json").read_bytes()):
            return folder
        # These are the files for transformers, which have the same names as timm's.
        folder = fetch(repository, OPEN_CLIP)
    config = json.loads((folder / OPEN_CLIP_CONFIG).read_bytes())
    if config["model_cfg"].get("text_cfg", {}).get("hf_tokenizer_name"):
        folder = fetch(repository, [*TOKENIZER, *OPEN_CLIP])
    return folder


def _fetch_weights(repository: str, names: tuple[str, ...]) -> str:
    """Return the path of the first of these files that the repository has."""
    folder = fetch(repository, [names])
    return next(str(folder / name) for name in names if (folder / name).exists())


def _load_folder(name: str, folder: Path) -> Encoder:
    source = f"local-dir:{folder}"
    if (folder / OPEN_CLIP_CONFIG).exists():
        return _build_open_clip(name, source)
    return _build_timm(name, source)


def _load_timm_name(name: str) -> Encoder:
    published = timm.models.get_pretrained_cfg(name)
    if not (published and published.hf_hub_id):  # timm downloads it from elsewhere
        return _build_timm(name, name)
    names: tuple[str, ...] = TIMM_WEIGHTS
    if published.hf_hub_filename:
        is_open_clip = published.hf_hub_filename in OPEN_CLIP_WEIGHTS
        names = OPEN_CLIP_WEIGHTS if is_open_clip else (published.hf_hub_filename,)
    weights = _fetch_weights(published.hf_hub_id, names)
    overlay = {"file": weights, "custom_load": weights.endswith(".npz")}
    return _build_timm(name, name, pretrained_cfg_overlay=overlay)


def _build_timm(name: str, source: str, **options: Any) -> Encoder:
    with turn_to_build():
        model = timm.create_model(source, pretrained=True, num_classes=0, **options).eval()
        config = resolve_model_data_config(model)
        if isinstance(model, timm.models.ResNet):
            model = fuse(model)  # folds batch norm into the convolutions: a third quicker on CPU
        model = place(model.to(memory_format=torch.channels_last))
    _, height, width = config["input_size"]
    return Encoder(name, model, (width, height), config["mean"], config["std"])


def _load_open_clip_name(model: str) -> Encoder:
    """Load "ViT-B-32:openai". A bare name gets its first tag, as without one it would be random."""
    with turn_to_build():
        import open_clip

    architecture, _, tag = model.partition(":")
    tags = open_clip.list_pretrained_tags_by_model(architecture)
    if not tags:
        raise InputError(
            f"backbone must be one of {', '.join(BACKBONES)}, a timm or open_clip model, "
            f"or a folder; got {model!r}"
        )
    weights = tag or tags[0]
    published = open_clip.get_pretrained_cfg(architecture, weights)
    architecture = architecture.removesuffix("-quickgelu")
    if published.get("quick_gelu"):
        architecture += "-quickgelu"

    if published.get("hf_hub"):
        repository, _, file = published["hf_hub"].rpartition("/")
        weights = _fetch_weights(repository, (file,) if file else OPEN_CLIP_WEIGHTS)
    load_tokenizer = _fetch_tokenizer(architecture)
    colours = {key: published[key] for key in ("mean", "std") if key in published}
    return _build_open_clip(
        model, architecture, load_tokenizer, pretrained=weights, force_preprocess_cfg=colours
    )


def _fetch_tokenizer(architecture: str) -> Callable[[], Any] | None:
    """Return how to load an architecture's tokenizer from disk, or None if open_clip has it."""
    import open_clip

    text = open_clip.get_model_config(architecture).get("text_cfg", {})
    if not text.get("hf_tokenizer_name"):
        return None
    return partial(
        open_clip.tokenizer.HFTokenizer,
        str(fetch(text["hf_tokenizer_name"], TOKENIZER)),
        context_length=text.get("context_length", open_clip.tokenizer.DEFAULT_CONTEXT_LENGTH),
        tokenizer_mode=text.get("tokenizer_mode"),
        **text.get("tokenizer_kwargs", {}),
    )


def _build_open_clip(
    name: str, source: str, load_tokenizer: Callable[[], Any] | None = None, **options: Any
) -> Encoder:
    with turn_to_build():
        import open_clip

        model = open_clip.create_model(source, require_pretrained=True, **options)
        place(model.eval().visual)  # a query is quick on the CPU, and there it costs no GPU quota

    @cache  # slow to load, and frames do not need it
    def tokenizer() -> Any:
        with turn_to_build():
            return load_tokenizer() if load_tokenizer else open_clip.get_tokenizer(source)

    texts = TextEncoder(lambda text: tokenizer()([text]), model.encode_text)
    config = open_clip.get_model_preprocess_cfg(model)
    height, width = to_2tuple(config["size"])
    return Encoder(name, model.visual, (width, height), config["mean"], config["std"], texts)


def load_longclip(name: str) -> Encoder:
    """Long-CLIP is CLIP with more text positions, which its published config may not say."""
    folder = Path(name) if Path(name).is_dir() else fetch(name, TRANSFORMERS)
    with turn_to_build():
        from transformers import CLIPConfig, CLIPModel, CLIPProcessor

        config: Any = CLIPConfig.from_pretrained(folder)
        config.text_config.max_position_embeddings = LONGCLIP_TOKENS
        model: Any = CLIPModel.from_pretrained(
            folder, config=config, dtype=torch.float32, use_kernels=False
        )
        processor: Any = CLIPProcessor.from_pretrained(folder)
        vision = model.vision_model
        vision.register_forward_hook(lambda _module, _inputs, output: output.pooler_output)
        pictures = place(torch.nn.Sequential(vision, model.visual_projection))

    options = {"truncation": True, "max_length": LONGCLIP_TOKENS, "return_tensors": "pt"}
    texts = TextEncoder(
        lambda text: processor.tokenizer([text], **options).input_ids,
        lambda tokens: model.get_text_features(input_ids=tokens).pooler_output,
    )
    side = config.vision_config.image_size
    colours = processor.image_processor
    return Encoder(name, pictures, (side, side), colours.image_mean, colours.image_std, texts)
