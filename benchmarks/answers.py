"""Time the networks: a second question, rows together against apart, and each backbone.

    python -m benchmarks.answers                  # the default model of this machine
    python -m benchmarks.answers --random 8B      # Qwen3-VL at its real size, with random weights
    python -m benchmarks.answers --random tiny    # only to see that the benchmark runs

The frames are noise and no two rows share one, which is the worst case for the cache.
"""

import argparse
import resource
import sys
import tempfile
import time
from contextlib import closing

import numpy as np
import torch
from transformers import AutoModelForImageTextToText

from framesift import ModelError
from framesift.backbones import NETWORKS, Embedder, input_size
from framesift.devices import fast_dtype, find_device
from framesift.evaluation.report import markdown_table
from framesift.vlm import CAPTION_PROMPTS, Request, load_model
from framesift.vlm.local import LocalModel
from harness.footage import noise
from harness.tiny_models import build_config, build_processor

BACKBONE_SECONDS = 3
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
    source.add_argument(
        "--random", choices=["tiny", *QWEN3_VL_SIZES], help="Qwen3-VL with random weights"
    )
    parser.add_argument("--rows", type=int, default=4, help="samplers that each want an answer")
    parser.add_argument("--frames", type=int, default=8, help="frames a row")
    parser.add_argument("--tokens", type=int, default=128, help="the longest answer")
    parser.add_argument("--backbones", nargs="*", choices=NETWORKS, default=NETWORKS)
    args = parser.parse_args()

    model = load_random_qwen(args.random) if args.random else load_model(args.model)
    rows = [build_request(row, args.frames) for row in range(args.rows)]
    time_answers(model, [build_request(0, frames=1)], tokens=2)  # warm up
    name = f"Random Qwen3-VL-{args.random}" if args.random else model.name
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else model.device
    print(f"{name} on {device}: {args.rows} rows of {args.frames} frames")
    show(compare_questions(model, rows[0]))
    show(compare_batches(model, rows, args.tokens))
    if args.backbones:
        show([["Backbone", "Frames a second"], *([b, backbone_speed(b)] for b in args.backbones)])


def show(table: list[list[str]]) -> None:
    print(f"\n{markdown_table(table)}", flush=True)


def compare_questions(model: LocalModel, row: Request) -> list[list[str]]:
    model.cache.clear()
    first = time_first_token(model, row)
    second = time_first_token(model, Request(row.images, row.times, "What colour is it?"))
    return [
        ["Time to the first token", "First question", "Second question", "Gain"],
        ["One row", f"{first:.2f} s", f"{second:.2f} s", f"{first / second:.1f}x"],
    ]


def compare_batches(model: LocalModel, rows: list[Request], tokens: int) -> list[list[str]]:
    table = [[f"{len(rows)} rows", "One after another", "Together", "Gain", "Peak memory"]]
    for label, cached in (("New frames", False), ("Cached frames", True)):
        if torch.cuda.is_available():
            torch.cuda.reset_peak_memory_stats()
        seconds, cells = [], []
        for batches in [[row] for row in rows], [rows]:
            if not cached:
                model.cache.clear()
            times, written = zip(*(time_answers(model, b, tokens) for b in batches), strict=True)
            seconds.append(sum(times))
            cells.append(f"{sum(times):.2f} s for {sum(written)} tokens")
        gain = seconds[0] / seconds[1]
        table.append([label, *cells, f"{gain:.1f}x", f"{peak_bytes() / 1e9:.1f} GB"])
    return table


def backbone_speed(backbone: str) -> str:
    """Time the network from frames in memory to vectors in memory, without decoding."""
    embedder, size = Embedder(), input_size(backbone)
    frames = np.stack([noise(seed, size) for seed in range(embedder.batch_frames(size))])
    try:
        embedder.embed(backbone, frames)  # load, and warm up
    except ModelError as error:
        print(error, file=sys.stderr)
        return "not loaded"
    start, done = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < BACKBONE_SECONDS:
        embedder.embed(backbone, frames)
        done += len(frames)
    return f"{done / seconds:,.1f}"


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


def peak_bytes() -> int:
    """Return the most that tensors took on the GPU, or else that this process has ever taken."""
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated()
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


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
    if size == "tiny":
        return build_config("qwen3_vl", processor)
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
