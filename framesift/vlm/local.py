"""A model on this machine: everything on the caller's side of the door."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import ModelError
from ..prompt import MAX_PIXELS, fit_image
from .cache import FeatureCache, frame_key
from .codec import TOKEN_INPUTS, Codec, Inputs, shared_start
from .door import Door, Encoded, Failed, Heartbeat, Job, Scored, Scoring, Step
from .engine import Engine
from .interface import LOWER_FRAMES, MAX_NEW_TOKENS, Answers, Progress, Request, check_batch
from .loops import is_looping
from .vision import REUSABLE_TYPES, image_options

# With padding. Qwen3-VL-8B keeps 144 KiB of keys and values for a token, so this is 4.5 GiB.
MAX_BATCH_TOKENS = 32_768


@dataclass
class _Prompt:
    """A request that is ready for the network, and the tokens of its answer so far."""

    row: int
    request: Request  # with its frames scaled down
    inputs: Inputs  # without pixels
    frame_keys: list[str]  # none if the model cannot reuse features
    answer_tokens: list[int] = field(default_factory=list)

    @property
    def length(self) -> int:
        return int(self.inputs["input_ids"].shape[1])


@dataclass
class _Call:
    """The state of one call to `stream`."""

    answers: Answers
    max_new_tokens: int
    start: float = field(default_factory=time.perf_counter)
    frame_keys: set[str] = field(default_factory=set)
    keys_read: set[str] = field(default_factory=set)

    def progress(self, *, is_queued: bool = False) -> Progress:
        waiting_for = "the model to finish another question" if is_queued else ""
        frames_read = len(self.keys_read)
        return Progress(self.answers.snapshot(), frames_read, len(self.frame_keys), waiting_for)


class LocalModel:
    """A `Model` on a transformers network. Safe to share among threads.

    The network is reached only through `door`, which can be wrapped:
    `model.door = spaces.GPU(model.door)`.

    Args:
        name: What answers and errors call it.
        network: An image-text model, on its device.
        processor: Its processor, with a chat template.
        max_pixels: The area that larger frames are scaled down to.
        cache_bytes: The most memory to keep frames' vision features in.
    """

    def __init__(
        self,
        name: str,
        network: Any,
        processor: Any,
        *,
        max_pixels: int = MAX_PIXELS,
        cache_bytes: int = 2**30,
    ) -> None:
        config = network.config
        options = image_options(config.model_type, processor.image_processor, max_pixels)
        self.name = name
        self.device = str(network.device)
        self.max_pixels = max_pixels
        self.context_tokens: int | None = getattr(
            config.get_text_config(), "max_position_embeddings", None
        )
        self.cache = FeatureCache(cache_bytes)
        self.door: Door = Engine(network, processor, options).generate
        self._codec = Codec(processor, options, max_pixels)
        self._reuses_features = config.model_type in REUSABLE_TYPES
        self._end_tokens = set(np.ravel(network.generation_config.eos_token_id))

    def prompt_text(self, request: Request) -> str:
        """Return the prompt in the model's own template, with a placeholder for each frame."""
        return self._codec.render(request)

    def stream(
        self, requests: Sequence[Request], *, max_new_tokens: int = MAX_NEW_TOKENS
    ) -> Generator[Progress, None, None]:
        """Answer the requests, as `Model.stream` describes, in as few batches as will fit."""
        check_batch(requests, max_new_tokens)
        call = _Call(Answers(self.name, len(requests)), max_new_tokens)
        prompts = []
        for row, request in enumerate(requests):
            try:
                prompt = self._prepare(row, request, max_new_tokens)
            except ModelError as error:
                call.answers.fail(row, error)
                continue
            prompts.append(prompt)
            call.answers[row] = replace(call.answers[row], prompt_tokens=prompt.length)
            call.frame_keys.update(prompt.frame_keys)

        lengths = [prompt.length + max_new_tokens for prompt in prompts]
        for batch in split_batches(lengths, MAX_BATCH_TOKENS):
            yield from self._answer_batch(prompts[batch], call)
        if not prompts:
            yield call.progress()
        call.answers.raise_first_failure()

    def log_likelihoods(
        self, requests: Sequence[Request], replies: Sequence[str]
    ) -> list[list[float]]:
        """Weigh the replies, as `ScoringModel.log_likelihoods` describes."""
        reply_tokens = [self._codec.tokens(reply) for reply in replies]
        opening = reply_tokens[0][:-1]
        if any(tokens[:-1] != opening for tokens in reply_tokens):
            raise ModelError(f"{self.name} cannot weigh replies that differ in several tokens.")
        prompts = [self._prepare(0, request, len(opening) + 1) for request in requests]
        rows = [prompt.inputs["input_ids"][0].tolist() for prompt in prompts]
        shared = shared_start(rows)
        endings = [row[shared:] + opening for row in rows]

        job = self._make_job(prompts[:1], max_new_tokens=len(endings))
        inputs = {
            name: array[:, :shared] if name in TOKEN_INPUTS else array
            for name, array in job.inputs.items()
        }
        scoring = Scoring(endings, candidates=[tokens[-1] for tokens in reply_tokens])
        scores = []
        with closing(self.door(replace(job, inputs=inputs, scoring=scoring))) as outputs:
            for output in outputs:
                match output:
                    case Encoded(key, features):
                        self.cache.add(key, features)
                    case Scored(log_likelihoods):
                        scores.append(log_likelihoods)
                    case Failed(reason):
                        raise ModelError(f"{self.name} could not answer: {reason}")
        return scores

    def _prepare(self, row: int, request: Request, max_new_tokens: int) -> _Prompt:
        """Tokenise a request, or raise a ModelError if it overflows the context."""
        images = [fit_image(image, self.max_pixels) for image in request.images]
        request = replace(request, images=images)
        # Processing a thousand frames takes gigabytes, so refuse them from an estimate first.
        self._check_context(request, self._estimate_tokens(request), max_new_tokens)
        keys = [frame_key(image) for image in images] if self._reuses_features else []
        prompt = _Prompt(row, request, self._codec.encode_without_pixels([request]), keys)
        self._check_context(request, prompt.length, max_new_tokens)
        return prompt

    def _estimate_tokens(self, request: Request) -> int:
        """Extend the prompt's growth from one frame to two. Real time labels are no shorter."""
        if not request.images:
            return 0
        samples = [Request([request.images[0]] * n, [0.0] * n, request.question) for n in (1, 2)]
        with_one, with_two = self._codec.encode(samples)["attention_mask"].sum(axis=1)
        return int(with_one + (with_two - with_one) * (len(request.images) - 1))

    def _check_context(self, request: Request, prompt_tokens: int, max_new_tokens: int) -> None:
        if self.context_tokens and prompt_tokens + max_new_tokens > self.context_tokens:
            raise ModelError(
                f"{self.name} holds {self.context_tokens:,} tokens, but {len(request.images):,} "
                f"frames and the question need at least {prompt_tokens:,}, and the answer up to "
                f"{max_new_tokens:,}. {LOWER_FRAMES}."
            )

    def _answer_batch(self, batch: list[_Prompt], call: _Call) -> Generator[Progress, None, None]:
        """Answer the prompts together, or in two halves if they do not fit in memory."""
        failure = yield from self._run_job(batch, call)
        if failure is None:
            return
        has_begun = any(prompt.answer_tokens for prompt in batch)  # and a text may only grow
        if failure.out_of_memory and len(batch) > 1 and not has_begun:
            half = len(batch) // 2
            yield from self._answer_batch(batch[:half], call)
            yield from self._answer_batch(batch[half:], call)
            return
        error = ModelError(f"{self.name} could not answer: {failure.reason}")
        for prompt in batch:
            call.keys_read.update(prompt.frame_keys)  # they are no longer waited for
            if not call.answers[prompt.row].finished:
                call.answers.fail(prompt.row, error)
        yield call.progress()

    def _run_job(
        self, batch: list[_Prompt], call: _Call
    ) -> Generator[Progress, None, Failed | None]:
        """Send the prompts through the door. Return the failure, if the job ends in one."""
        job = self._make_job(batch, call.max_new_tokens)
        call.keys_read.update(job.features)
        with closing(self.door(job)) as outputs:
            for output in outputs:
                match output:
                    case Encoded(key, features):
                        self.cache.add(key, features)
                        call.keys_read.add(key)
                    case Step(tokens):
                        for prompt, token in zip(batch, tokens, strict=True):
                            self._add_token(prompt, token, call)
                    case Failed():
                        return output
                yield call.progress(is_queued=isinstance(output, Heartbeat) and output.is_queued)
                answers = [call.answers[prompt.row] for prompt in batch]
                if all(a.finished for a in answers) and any(a.looped for a in answers):
                    break  # the network knows nothing of loops, and would go on to the limit
        return None

    def _make_job(self, batch: list[_Prompt], max_new_tokens: int) -> Job:
        if not self._reuses_features:
            inputs = self._codec.encode([prompt.request for prompt in batch])
            return Job(inputs, [], {}, {}, max_new_tokens)
        keys = [key for prompt in batch for key in prompt.frame_keys]
        images = [image for prompt in batch for image in prompt.request.images]
        frames = dict(zip(keys, images, strict=True))
        features = self.cache.find(keys)
        return Job(
            inputs=self._codec.join([prompt.inputs for prompt in batch]),
            frame_keys=keys,
            features=features,
            new_frames={key: image for key, image in frames.items() if key not in features},
            max_new_tokens=max_new_tokens,
        )

    def _add_token(self, prompt: _Prompt, token: int, call: _Call) -> None:
        answer = call.answers[prompt.row]
        if answer.finished:  # the token is padding
            return
        tokens = prompt.answer_tokens
        tokens.append(token)
        ended = token in self._end_tokens
        finished = ended or len(tokens) == call.max_new_tokens
        text = self._codec.decode(tokens[:-1] if ended else tokens, finished=finished)
        looped = not ended and is_looping(text, len(prompt.request.images))
        call.answers[prompt.row] = replace(
            answer,
            text=text,
            answer_tokens=len(tokens),
            seconds=time.perf_counter() - call.start,
            finished=finished or looped,
            truncated=finished and not ended and not looped,
            looped=looped,
        )


def split_batches(lengths: Sequence[int], max_tokens: int) -> list[slice]:
    """Cut rows into runs that hold at most `max_tokens` once padded. A longer row goes alone.

    With lengths 3, 4, 4, 20, 1 and a limit of 10, the batches are (3, 4), (4), (20) and (1).
    """
    batches = []
    start = 0
    for row in range(1, len(lengths)):
        with_row = lengths[start : row + 1]
        if len(with_row) * max(with_row) > max_tokens:
            batches.append(slice(start, row))
            start = row
    if lengths:
        batches.append(slice(start, len(lengths)))
    return batches
