"""Time a model's answers: a second question against the first, and rows together against apart.

    python -m benchmarks.answers                  # the default model of this machine
    python -m benchmarks.answers --random 8B      # Qwen3-VL at its real size, with no download

The frames are noise and no two rows share one, which is the worst case for the cache.
"""

import argparse
import tempfile
import time
from contextlib import closing

import torch
from transformers import AutoModelForImageTextToText

from framesift.devices import fast_dtype, find_device
from framesift.vlm import CAPTION_PROMPTS, Request, load_model
from framesift.vlm.local import LocalModel
from tests.vlm.helpers import noise
from tests.vlm.tiny import build_config, build_processor

TEXT_KEYS = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
VISION_KEYS = ("hidden_size", "intermediate_size", "depth", "deepstack_visual_indexes")
QWEN3_VL_SIZES = {
    "2B": ((2048, 6144, 28, 16), (1024, 4096, 24, [5, 11, 17])),
    "4B": ((2560, 9728, 36, 32), (1024, 4096, 24, [5, 11, 17])),
    "8B": ((4096, 12288, 36, 32), (1152, 4304, 27, [8, 16, 24])),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help="a Hub name or a folder")
    source.add_argument("--random", choices=QWEN3_VL_SIZES, help="Qwen3-VL with random weights")
    parser.add_argument("--rows", type=int, default=4, help="samplers that each want an answer")
    parser.add_argument("--frames", type=int, default=8, help="frames a row")
    parser.add_argument("--tokens", type=int, default=128, help="the longest answer")
    args = parser.parse_args()

    model = load_random_qwen(args.random) if args.random else load_model(args.model)
    rows = [build_request(row, args.frames) for row in range(args.rows)]
    time_answers(model, [build_request(0, frames=1)], tokens=2)  # warm up
    name = f"random Qwen3-VL-{args.random}" if args.random else model.name
    print(f"{name} on {model.device}: {args.rows} rows of {args.frames} frames")

    model.cache.clear()
    first = time_first_token(model, rows[0])
    second = time_first_token(model, Request(rows[0].images, rows[0].times, "What colour is it?"))
    print(
        f"first token: {first:.2f} s, for a second question {second:.2f} s ({first / second:.1f}x)"
    )

    for label, cached in (("new frames", False), ("cached frames", True)):
        seconds = {}
        for way, batches in (("one after another", [[row] for row in rows]), ("together", [rows])):
            if not cached:
                model.cache.clear()
            if torch.cuda.is_available():
                torch.cuda.reset_peak_memory_stats()
            times, tokens = zip(
                *(time_answers(model, b, args.tokens) for b in batches), strict=True
            )
            seconds[way] = sum(times)
            print(f"{label}, {way}: {sum(times):.2f} s, {sum(tokens)} tokens{peak_gpu_memory()}")
        print(f"{label}: {seconds['one after another'] / seconds['together']:.1f}x together")


def build_request(row: int, frames: int) -> Request:
    images = [noise(row * frames + frame, (640, 360)) for frame in range(frames)]
    return Request(images, range(frames), CAPTION_PROMPTS["detailed"])


def time_first_token(model: LocalModel, request: Request) -> float:
    with closing(model.stream([request], max_new_tokens=1)) as stream:
        return next(step.answers[0].seconds for step in stream if step.answers[0].answer_tokens)


def time_answers(model: LocalModel, requests: list[Request], tokens: int) -> tuple[float, int]:
    """Return the seconds that the batch takes, and the tokens that it writes."""
    start = time.perf_counter()
    *_, last = model.stream(requests, max_new_tokens=tokens)
    return time.perf_counter() - start, sum(answer.answer_tokens for answer in last.answers)


def peak_gpu_memory() -> str:
    if not torch.cuda.is_available():
        return ""
    return f", peak {torch.cuda.max_memory_allocated() / 1e9:.1f} GB"


def load_random_qwen(size: str) -> LocalModel:
    """Save the model and load it back, so that it takes the same route as real weights."""
    processor, device = build_processor("qwen3_vl"), find_device()
    with tempfile.TemporaryDirectory() as folder:
        with device:
            network = AutoModelForImageTextToText.from_config(
                qwen_config(size, processor), dtype=fast_dtype(device)
            )
        network.save_pretrained(folder)
        processor.save_pretrained(folder)
        del network
        return load_model(folder)


def qwen_config(size: str, processor):
    text_sizes, vision_sizes = QWEN3_VL_SIZES[size]
    text = dict(zip(TEXT_KEYS, text_sizes, strict=True)) | {
        "vocab_size": 151_936,
        "num_key_value_heads": 8,
        "head_dim": 128,
        "max_position_embeddings": 262_144,
        "initializer_range": 0.02,
        "rope_parameters": {"rope_theta": 5e6, "mrope_section": [24, 20, 20]},
    }
    vision = dict(zip(VISION_KEYS, vision_sizes, strict=True)) | {
        "num_heads": 16,
        "num_position_embeddings": 2304,
        "out_hidden_size": text["hidden_size"],
        "initializer_range": 0.02,
    }
    config = build_config("qwen3_vl", processor, text_sizes=text, vision_sizes=vision)
    config.tie_word_embeddings = size != "8B"
    return config


if __name__ == "__main__":
    main()
