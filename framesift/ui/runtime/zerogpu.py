"""The runtime of a ZeroGPU Space, where a GPU is borrowed for each call at the visitor's cost.

The call runs in a forked process, which sees what was loaded before `launch` and nothing later.
"""

import gc
import logging
import math
import os
import re
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from typing import Any

import gradio as gr
import spaces

from ...backbones import NETWORKS, Embedder, Features, embed, input_size, warm_up
from ...errors import ModelError
from ...video import Pixels
from ...vlm import Model
from ...vlm.door import Door, Job
from ...vlm.local import LocalModel
from ..resources.jobs import announce, error_message
from .local import Runtime
from .tokens import use_newest_token

BATCH_BYTES = 512 * 10**6

# Cautious guesses for Qwen3-VL-8B and the largest backbone. A visitor needs the declared time left
# in their quota but pays only for the time used, and a call that overruns may be killed.
START_SECONDS = 15  # a new worker first moves all the weights to the GPU
PIXELS_PER_SECOND = 16e6
MOST_FRAMES_PER_SECOND = 4000  # TransNet's frames are tiny, but it does much with each
NEW_FRAMES_PER_SECOND = 20
PROMPT_TOKENS_PER_SECOND = 4000
ANSWER_STEPS_PER_SECOND = 20  # a step writes one token of every row's answer

Task = Job | Pixels

logger = logging.getLogger(__name__)


class ZeroGpuRuntime(Runtime):
    """Loads every network at once. Make it on the main thread, where `spaces` imitates CUDA."""

    spends_quota = True

    def __init__(self) -> None:
        super().__init__()
        # A worker must never collect the garbage that it inherits. Freeing a decoder waits for
        # its threads, which a fork leaves behind, so the worker would hang or crash.
        os.register_at_fork(before=gc.freeze, after_in_parent=gc.unfreeze, after_in_child=gc.freeze)
        self.embedder = Embedder(self._embed, BATCH_BYTES)
        self._doors: dict[str, Door] = {}
        self._failures: dict[str, str] = {}
        # Each decorated function has its own worker. With only one, a worker that has just
        # embedded frames can answer without loading the weights again.
        self._on_gpu = spaces.GPU(self._work, duration=declared_seconds)
        with suppress(ModelError):  # a chat server is down; the first question asks it again
            self._choose_model()
        for name in self.model_names:
            self._preload(name, self._load_model)
        for name in NETWORKS:
            self._preload(name, warm_up)

    def model(self, name: str | None = None) -> Model:
        self._require_loaded(name or self.model_name or "")
        return super().model(name)

    def load_network(self, network: str) -> None:
        self._require_loaded(network)

    def seconds_to_embed(self, network: str, frames: int) -> float:
        """Return the time that a call would declare for them, since a trial would spend quota."""
        self._require_loaded(network)
        return _declared_for_frames(network, frames)

    def _preload(self, name: str, load: Callable[[str], None]) -> None:
        try:
            load(name)
        except Exception as error:
            self._failures[name] = error_message(error)
            logger.warning("Starting without %s: %s", name, self._failures[name])

    def _require_loaded(self, name: str) -> None:
        if name in self._failures:
            raise ModelError(self._failures[name])

    def _load_model(self, name: str) -> None:
        model = self.model(name)
        if isinstance(model, LocalModel):  # a chat server has its own GPU
            self._doors[name] = model.door
            model.door = partial(self._call, name)

    def _embed(self, backbone: str, inputs: Pixels | list[str]) -> Features:
        self._require_loaded(backbone)
        if isinstance(inputs, list):  # text encoders stay on the CPU
            return embed(backbone, inputs)
        replies: list[Features] = list(self._call(backbone, inputs))
        return replies[0]

    def _call(self, name: str, task: Task) -> Generator[Any, None, None]:
        """Borrow a GPU. `spaces` finds the visitor in the context that their job copied."""
        announce("Waiting for the GPU")
        use_newest_token()
        try:
            yield from self._on_gpu(name, task)
        except gr.Error as error:
            raise ModelError(_spell_out_links(str(error.message))) from error

    def _work(self, name: str, task: Task) -> Generator[Any, None, None]:
        """Run in the worker, from which only a `gr.Error` comes back with its words."""
        try:
            if isinstance(task, Job):
                yield from self._doors[name](task)
            else:
                yield embed(name, task)
        except Exception as error:
            raise gr.Error(error_message(error), print_exception=False) from error


def declared_seconds(name: str, task: Task) -> int:
    """Return the GPU time to ask for, given the name of a model or a network and its input."""
    if isinstance(task, Job):
        seconds = (
            len(task.new_frames) / NEW_FRAMES_PER_SECOND
            + task.inputs["input_ids"].size / PROMPT_TOKENS_PER_SECOND
            + task.max_new_tokens / ANSWER_STEPS_PER_SECOND
        )
    else:
        seconds = _declared_for_frames(name, len(task))
    return START_SECONDS + math.ceil(seconds)


def _declared_for_frames(network: str, frames: int) -> float:
    frames_per_second = PIXELS_PER_SECOND / math.prod(input_size(network))
    return frames / min(frames_per_second, MOST_FRAMES_PER_SECOND)


def _spell_out_links(markdown: str) -> str:
    return re.sub(r"\[([^]]+)]\((https:[^)]+)\)", r"\1 (\2)", markdown)
