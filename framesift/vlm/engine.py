"""The far side of the door: the only code that computes with the network."""

import copy
import logging
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from transformers.generation.streamers import BaseStreamer
from transformers.modeling_layers import GradientCheckpointingLayer

from ..devices import turn_to_use
from ..progress import holding, reporting_to
from .door import Encoded, Failed, Heartbeat, Job, Output, Scored, Scoring, Step
from .interface import LOWER_FRAMES
from .vision import encode_frames, join_features

HEARTBEAT_SECONDS = 0.25
GPU_FRAMES_AT_ONCE = 8

Emit = Callable[[Output], None]

logger = logging.getLogger(__name__)


class Engine:
    """Runs jobs one at a time, and remembers nothing of them."""

    def __init__(self, network: Any, processor: Any, image_options: dict[str, Any]) -> None:
        self._network = network
        self._image_processor = processor.image_processor
        self._image_options = image_options
        self._pad_token = processor.tokenizer.pad_token_id
        self._turn = threading.Lock()

    def generate(self, job: Job) -> Generator[Output, None, None]:
        """Yield the job's outputs. Closing the generator stops the network at its next layer."""
        outputs: queue.SimpleQueue[Output | None] = queue.SimpleQueue()  # None marks the end
        stop = threading.Event()
        has_turn = threading.Event()

        def work() -> None:
            try:
                with self._take_turn(stop), torch.inference_mode():
                    has_turn.set()
                    inputs = self._network_inputs(job, self._encode_frames(job, outputs.put))
                    if job.scoring:
                        self._score_endings(inputs, job.scoring, outputs.put)
                    else:
                        self._generate_tokens(inputs, job.max_new_tokens, outputs.put)
            except CancelledError:
                pass
            except Exception as error:
                logger.debug("Generation failed", exc_info=True)
                outputs.put(Failed(_explain(error), is_out_of_memory(error)))
            finally:
                outputs.put(None)

        worker = threading.Thread(target=work, name="framesift-vlm")
        worker.start()
        try:
            yield from iter(lambda: _next_output(outputs, has_turn), None)
        finally:
            stop.set()
            worker.join()

    @contextmanager
    def _take_turn(self, stop: threading.Event) -> Iterator[None]:
        """Hold the network, raising CancelledError in the wait or before a layer once stopped."""

        def check(*_: object) -> None:
            if stop.is_set():
                raise CancelledError

        with (
            reporting_to(check),
            holding(self._turn),
            turn_to_use(self._network.device),
            ExitStack() as hooks,
        ):
            for module in self._network.modules():
                if module is self._network or isinstance(module, GradientCheckpointingLayer):
                    hooks.enter_context(module.register_forward_pre_hook(check))
            yield

    def _encode_frames(self, job: Job, emit: Emit) -> list[bytes]:
        """Encode the new frames, and return the features of all frames in prompt order."""
        features = dict(job.features)
        new_keys = list(job.new_frames)
        at_once = 1 if self._network.device.type == "cpu" else GPU_FRAMES_AT_ONCE
        for start in range(0, len(new_keys), at_once):
            keys = new_keys[start : start + at_once]
            frames = [job.new_frames[key] for key in keys]
            batch = encode_frames(self._network, self._image_processor, frames, self._image_options)
            for key, encoded in zip(keys, batch, strict=True):
                features[key] = encoded
                emit(Encoded(key, encoded))
        return [features[key] for key in job.frame_keys]

    def _network_inputs(self, job: Job, features: list[bytes]) -> dict[str, Any]:
        """Return the job's inputs as tensors, with the frames' features in place of pixels."""
        device = self._network.device
        inputs: dict[str, Any] = {}
        for name, array in job.inputs.items():
            dtype = self._network.dtype if array.dtype.kind == "f" else None
            inputs[name] = torch.tensor(array, dtype=dtype, device=device)
        if features:
            inputs["mm_encoder_outputs"] = {"image": join_features(features, device)}
        return inputs

    def _score_endings(self, inputs: dict[str, Any], scoring: Scoring, emit: Emit) -> None:
        """Read the prompt, which holds the frames, once. Then try each ending on a copy of it."""
        prompt_cache = self._network(**inputs, use_cache=True, logits_to_keep=1).cache
        for ending in scoring.endings:
            tokens = torch.tensor([ending], device=self._network.device)
            cache = copy.deepcopy(prompt_cache)
            output = self._network(input_ids=tokens, cache=cache, use_cache=True, logits_to_keep=1)
            log_likelihoods = output.logits[0, -1].float().log_softmax(dim=0)
            emit(Scored(log_likelihoods[scoring.candidates].tolist()))

    def _generate_tokens(self, inputs: dict[str, Any], max_new_tokens: int, emit: Emit) -> None:
        """Decode greedily."""
        self._network.generate(
            **inputs,
            streamer=_StepStreamer(emit),
            max_new_tokens=max_new_tokens,
            pad_token_id=self._pad_token,
            # Checkpoints ship their own settings. Answers should differ only by their frames.
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            use_cache=True,
        )


class _StepStreamer(BaseStreamer):
    """Passes on the tokens of a whole batch, which the streamers of transformers refuse."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._past_prompt = False

    def put(self, value: torch.Tensor) -> None:
        if self._past_prompt:
            self._emit(Step(value.flatten().tolist()))
        self._past_prompt = True

    def end(self) -> None:
        pass


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception for it. The CPU and Apple silicon raise a RuntimeError."""
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory")
    )


def _explain(error: Exception) -> str:
    if is_out_of_memory(error):
        return f"it ran out of memory. {LOWER_FRAMES} or FRAMESIFT_MAX_PIXELS."
    return f"{type(error).__name__}: {error}".partition("\n")[0]


def _next_output(
    outputs: queue.SimpleQueue[Output | None], has_turn: threading.Event
) -> Output | None:
    try:
        return outputs.get(timeout=HEARTBEAT_SECONDS)
    except queue.Empty:
        return Heartbeat(is_queued=not has_turn.is_set())
