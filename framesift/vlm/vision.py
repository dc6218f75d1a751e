"""A frame's vision features: computed apart from any prompt, and put back into one.

Features travel as bytes. A tensor sent between processes would hold a file descriptor open for
as long as it is cached.
"""

from collections.abc import Sequence
from typing import Any

import safetensors.torch
import torch
from PIL import Image
from transformers.modeling_outputs import BaseModelOutputWithPooling
from transformers.models.qwen3_vl.modeling_qwen3_vl import BaseModelOutputWithDeepstackFeatures

QWEN_TYPES = {"qwen2_vl", "qwen2_5_vl", "qwen3_vl", "qwen3_vl_moe", "qwen3_5", "qwen3_5_moe"}

# Other families lay out their features in their own ways, so their prompts keep their pixels.
REUSABLE_TYPES = QWEN_TYPES | {"smolvlm"}
PIXEL_INPUTS = {"pixel_values", "pixel_attention_mask"}


def image_options(model_type: str, image_processor: Any, max_pixels: int) -> dict[str, Any]:
    """Return the options that keep a processor from spending more on a frame than it holds."""
    if model_type in QWEN_TYPES:
        min_pixels = min(image_processor.size["shortest_edge"], max_pixels)
        return {"size": {"shortest_edge": min_pixels, "longest_edge": max_pixels}}  # both areas
    if model_type in {"smolvlm", "idefics3"}:
        # Left alone, it enlarges a frame to 2048 px and cuts it into 13 tiles.
        return {"do_image_splitting": False, "size": dict(image_processor.max_image_size)}
    return {}


def encode_frames(
    network: Any, image_processor: Any, frames: Sequence[Image.Image], options: dict[str, Any]
) -> list[bytes]:
    """Return each frame's features: the encoder's output, then any that feed deeper layers."""
    pixels = image_processor([[frame] for frame in frames], return_tensors="pt", **options)
    output = network.get_image_features(**pixels.to(network.device), return_dict=True)
    levels = [output.pooler_output, *output.get("deepstack_features", [])]
    return [
        safetensors.torch.save({"levels": torch.stack(frame_levels).cpu()})
        for frame_levels in zip(*levels, strict=True)
    ]


def unpack(features: bytes, device: torch.device) -> torch.Tensor:
    """Return a frame's features as (level, token, channel)."""
    return safetensors.torch.load(features)["levels"].to(device)


def join_features(features: Sequence[bytes], device: torch.device) -> Any:
    """Unpack frames' features into the form that the network takes in place of pixels."""
    return as_encoder_output([unpack(frame, device) for frame in features])


def as_encoder_output(frames: Sequence[torch.Tensor]) -> Any:
    """Return what the vision encoder would have returned for these frames together."""
    levels: list[Any] = list(zip(*frames, strict=True))  # from (frame, level) to (level, frame)
    output, *deeper = levels
    if deeper:
        return BaseModelOutputWithDeepstackFeatures(pooler_output=output, deepstack_features=deeper)
    return BaseModelOutputWithPooling(pooler_output=output)
