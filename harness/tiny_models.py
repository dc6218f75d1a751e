"""Tiny random models with the real processor classes. They need no download.

`save_tiny_model(folder)` gives a folder that `model=` and FRAMESIFT_MODEL accept.
"""

from pathlib import Path

import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

QWEN_FAMILIES = ("qwen2_5_vl", "qwen3_vl", "qwen3_5")
FAMILIES = (*QWEN_FAMILIES, "llava")  # LLaVA stands for every family without cached features
CONTEXT_TOKENS = 4096

CONTROL_TOKENS = {
    "image_token_id": "<|image_pad|>",
    "video_token_id": "<|video_pad|>",
    "vision_start_token_id": "<|vision_start|>",
    "vision_end_token_id": "<|vision_end|>",
}

CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% for part in message.content %}"
    "{% if part.type == 'image' %}<|vision_start|><|image_pad|><|vision_end|>"
    "{% else %}{{ part.text }}{% endif %}"
    "{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
THINKING = "{% if enable_thinking is not defined or enable_thinking %}<think>{% endif %}"


def save_tiny_model(folder: Path, family: str = "qwen3_vl") -> Path:
    """Write a model of the family to the folder, the same one every time."""
    processor = build_processor(family)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = hf.AutoModelForImageTextToText.from_config(build_config(family, processor))
    # Like the published checkpoints, it asks to be sampled from.
    network.generation_config.update(do_sample=True, temperature=0.7, repetition_penalty=1.5)
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def build_processor(family: str):
    """Return the family's processor, with a tokenizer that spends one token on each byte."""
    symbols = [*sorted(ByteLevel.alphabet()), "<|endoftext|>"]
    tokenizer = hf.Qwen2Tokenizer(vocab={s: i for i, s in enumerate(symbols)}, merges=[])
    tokenizer.add_special_tokens(
        {
            "eos_token": "<|im_end|>",
            "additional_special_tokens": ["<|im_start|>", *CONTROL_TOKENS.values()],
        }
    )
    template = CHAT_TEMPLATE + (THINKING if family == "qwen3_5" else "")
    if family == "llava":
        return hf.LlavaProcessor(
            hf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32),
            tokenizer,
            patch_size=16,
            vision_feature_select_strategy="default",
            num_additional_image_tokens=1,
            image_token="<|image_pad|>",
            chat_template=template,
        )
    size = {"shortest_edge": 3136, "longest_edge": 12_845_056}  # as published: all but no cap
    if family == "qwen2_5_vl":
        images = hf.Qwen2VLImageProcessor(size=size)
        return hf.Qwen2_5_VLProcessor(images, tokenizer, hf.Qwen2VLVideoProcessor(), template)
    half = [0.5] * 3
    images = hf.Qwen2VLImageProcessor(size=size, patch_size=16, image_mean=half, image_std=half)
    return hf.Qwen3VLProcessor(images, tokenizer, hf.Qwen3VLVideoProcessor(), template)


def build_config(family: str, processor, *, text_sizes=None, vision_sizes=None):
    """Return the family's configuration: tiny, except for any sizes given."""
    tokenizer = processor.tokenizer
    ids = {name: tokenizer.convert_tokens_to_ids(token) for name, token in CONTROL_TOKENS.items()}
    sizes = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.2}
    text = sizes | {
        "vocab_size": len(tokenizer),
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": CONTEXT_TOKENS,
        "bos_token_id": None,
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": tokenizer.pad_token_id,
    }
    if family == "llava":
        vision = hf.CLIPVisionConfig(
            **sizes, num_hidden_layers=2, num_attention_heads=2, image_size=32, patch_size=16
        )
        return hf.LlavaConfig(
            vision_config=vision,
            text_config=hf.LlamaConfig(**text),
            image_token_index=ids["image_token_id"],
        )

    text["rope_parameters"] = {
        "rope_type": "default",
        "rope_theta": 1e4,
        "mrope_section": [2, 3, 3],
    }
    vision = sizes | {"depth": 2, "num_heads": 2, "out_hidden_size": 32}
    if family == "qwen2_5_vl":
        vision |= {"fullatt_block_indexes": [1]}
    elif family == "qwen3_vl":
        text |= {"head_dim": 16}
        vision |= {"num_position_embeddings": 16, "deepstack_visual_indexes": [0]}
    else:
        text |= {
            "head_dim": 64,
            "layer_types": ["linear_attention", "full_attention"],
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 2,
            "linear_key_head_dim": 8,
            "linear_value_head_dim": 8,
        }
        vision |= {"num_position_embeddings": 16}
    return hf.AutoConfig.for_model(
        family,
        text_config=text | (text_sizes or {}),
        vision_config=vision | (vision_sizes or {}),
        **ids,
    )
