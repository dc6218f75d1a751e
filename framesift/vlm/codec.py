"""Requests to tokens, and tokens to text. All of it runs on the CPU, outside the door."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .interface import Request
from .vision import PIXEL_INPUTS

Inputs = dict[str, NDArray[Any]]  # of the network, by name

TOKEN_INPUTS = {"input_ids", "attention_mask", "mm_token_type_ids"}


class Codec:
    """A processor and its chat template, safe to share among threads."""

    def __init__(self, processor: Any, image_options: dict[str, Any], max_pixels: int) -> None:
        self._processor = processor
        self._image_options = image_options
        self._max_pixels = max_pixels
        self._template_options = {"add_generation_prompt": True}
        if "enable_thinking" in str(processor.chat_template):  # other templates warn about it
            self._template_options["enable_thinking"] = False
        self._lock = threading.Lock()  # padding is a setting that a call writes to the tokenizer

    def render(self, request: Request) -> str:
        """Return the prompt as text."""
        messages = self._messages(request)
        return str(self._processor.apply_chat_template(messages, **self._template_options))

    def encode(self, requests: Sequence[Request]) -> Inputs:
        """Return the network's inputs, padded on the left so that the answers start together."""
        conversations = [self._messages(request) for request in requests]
        with self._lock:
            inputs = self._processor.apply_chat_template(
                conversations,
                tokenize=True,
                sanitize_control_tokens=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs={"padding": True, "padding_side": "left", **self._image_options},
                **self._template_options,
            )
        return {name: tensor.numpy() for name, tensor in inputs.items()}

    def encode_without_pixels(self, requests: Sequence[Request]) -> Inputs:
        """Encode one request at a time: all their pixels at once could take gigabytes."""
        rows = []
        for request in requests:
            inputs = self.encode([request])
            rows.append({name: inputs[name] for name in inputs if name not in PIXEL_INPUTS})
        return self.join(rows)

    def join(self, rows: Sequence[Inputs]) -> Inputs:
        """Make one batch of single prompts, padding them on the left as `encode` does."""
        width = max(row["input_ids"].shape[1] for row in rows)
        columns: dict[str, list[NDArray[Any]]] = {}
        for row in rows:
            for name, array in row.items():
                if name in TOKEN_INPUTS:
                    filler = self._processor.tokenizer.pad_token_id if name == "input_ids" else 0
                    padding = (0, 0), (width - array.shape[1], 0)
                    array = np.pad(array, padding, constant_values=filler)
                columns.setdefault(name, []).append(array)
        return {name: np.concatenate(arrays) for name, arrays in columns.items()}

    def tokens(self, text: str) -> list[int]:
        """Return the tokens of some plain text."""
        options = {"add_special_tokens": False, "split_special_tokens": True}
        with self._lock:
            return list(self._processor.tokenizer.encode(text, **options))

    def decode(self, tokens: Sequence[int], *, finished: bool) -> str:
        """Return the text so far, holding back a character whose last bytes are yet to come."""
        with self._lock:
            text: str = self._processor.tokenizer.decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
        if not finished:
            text = text.rstrip("\N{REPLACEMENT CHARACTER}")
        return text.strip()

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        return request.to_messages(max_pixels=self._max_pixels)


def shared_start(sequences: Sequence[Sequence[int]]) -> int:
    """Count the tokens that all begin with, leaving each at least one of its own."""
    columns = list(zip(*sequences, strict=False))[:-1]
    differing = (place for place, column in enumerate(columns) if len(set(column)) > 1)
    return next(differing, len(columns))
