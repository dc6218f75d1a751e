"""A model on this machine: everything on the near side of the door."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import ModelError
from ..prompt import MAX_PIXELS, shrink
from .cache import FeatureCache, frame_key
from .codec import Codec
from .door import Door, Encoded, Failed, Job, Step
from .engine import Engine
from .interface import MAX_NEW_TOKENS, Answer, Progress, Request, check_batch
from .vision import REUSABLE_TYPES, image_options


class LocalModel:
    """A transformers network with a cache of vision features. Safe to share among threads.

    The network is reached only through `door`, which can be wrapped:
    `model.door = spaces.GPU(model.door)`.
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
        """Answer the requests in one batch, yielding several times a second until all finish."""
        check_batch(requests, max_new_tokens)
        start = time.perf_counter()
        job = self._prepare(requests, max_new_tokens)
        answers = [Answer("", self.name, int(mask.sum())) for mask in job.inputs["attention_mask"]]
        written: list[list[int]] = [[] for _ in requests]
        frames_read = len(job.features)
        frames_total = frames_read + len(job.new_frames)

        with closing(self.door(job)) as events:
            for event in events:
                match event:
                    case Encoded(key, features):
                        self.cache.add(key, features)
                        frames_read += 1
                    case Step(tokens):
                        for row, token in enumerate(tokens):
                            if not answers[row].finished:
                                written[row].append(token)
                                answers[row] = self._update(answers[row], written[row], job, start)
                    case Failed(reason):
                        raise ModelError(f"{self.name} could not answer: {reason}")
                yield Progress(tuple(answers), frames_read, frames_total)

    def _prepare(self, requests: Sequence[Request], max_new_tokens: int) -> Job:
        requests = [
            replace(request, images=[shrink(image, self.max_pixels) for image in request.images])
            for request in requests
        ]
        longest = max(requests, key=lambda request: len(request.images))
        # Processing a thousand frames takes gigabytes, so refuse them from an estimate first.
        self._check_context(longest, self._estimate_tokens(longest), max_new_tokens)
        encode = self._codec.encode_without_pixels if self._reuses_features else self._codec.encode
        inputs = encode(requests)
        self._check_context(longest, inputs["input_ids"].shape[1], max_new_tokens)
        if not self._reuses_features:
            return Job(inputs, [], {}, {}, max_new_tokens)

        frames = [(frame_key(image), image) for request in requests for image in request.images]
        keys = [key for key, _ in frames]
        features = self.cache.find(keys)
        return Job(
            inputs=inputs,
            frame_keys=keys,
            features=features,
            new_frames={key: image for key, image in frames if key not in features},
            max_new_tokens=max_new_tokens,
        )

    def _estimate_tokens(self, request: Request) -> int:
        """Extend the prompt's growth from one frame to two. Real time labels are no shorter."""
        if not request.images:
            return 0
        samples = [Request([request.images[0]] * n, [0.0] * n, request.question) for n in (1, 2)]
        one, two = self._codec.encode(samples)["attention_mask"].sum(axis=1)
        return int(one + (two - one) * (len(request.images) - 1))

    def _check_context(self, request: Request, prompt_tokens: int, max_new_tokens: int) -> None:
        if self.context_tokens and prompt_tokens + max_new_tokens > self.context_tokens:
            raise ModelError(
                f"{self.name} holds {self.context_tokens:,} tokens, but {len(request.images):,} "
                f"frames and the question need at least {prompt_tokens:,}, and the answer up to "
                f"{max_new_tokens:,}. Lower the number of frames (k or fps)."
            )

    def _update(self, answer: Answer, tokens: list[int], job: Job, start: float) -> Answer:
        ended = tokens[-1] in self._end_tokens
        finished = ended or len(tokens) == job.max_new_tokens
        return replace(
            answer,
            text=self._codec.decode(tokens[:-1] if ended else tokens, finished=finished),
            answer_tokens=len(tokens),
            seconds=time.perf_counter() - start,
            finished=finished,
            truncated=finished and not ended,
        )
