"""A runtime whose networks do as a test says."""

import threading
import time
from dataclasses import replace

import numpy as np

from framesift import Answer, ModelError
from framesift.backbones import HSV, Embedder, normalize
from framesift.ui import Runtime
from framesift.vlm import Progress


class ScriptedRuntime(Runtime):
    """Its backbones give mean colours, and its model says `reply`."""

    name = "scripted"
    device = "cpu"
    max_pixels = 64 * 64

    def __init__(self):
        super().__init__()
        self.default_backbone, self.model_names = HSV, (self.name, "another")
        self.embedder = Embedder(self._embed, batch_bytes=1)
        self.reset()

    def reset(self):
        self.reply = "Something happens."
        self.speed = 1e6
        self.failure = None
        self.is_cut_off = False
        self.refusal = None  # of the first request in a batch
        self.frames_embedded = 0
        self.is_slow = False  # a backbone then takes minutes, and an answer never ends
        self.answer_closed = threading.Event()
        self.batches = []
        self.models_asked_for = []
        self.queries = []

    def load_network(self, network):
        pass

    def seconds_to_embed(self, network, frames):
        return frames / self.speed

    def model(self, name=None):
        self.models_asked_for.append(name)
        return self

    def prompt_text(self, request):
        return f"{len(request.images)} frames, then: {request.question}"

    def stream(self, requests, max_new_tokens=None):
        self.batches.append(requests)
        try:
            while self.is_slow:
                time.sleep(0.05)
                yield Progress((Answer(self.reply.split()[0], self.name, 1),) * len(requests), 0, 0)
            answer = Answer(self.reply, self.name, 1, finished=True, truncated=self.is_cut_off)
            answers = [answer] * len(requests)
            if self.refusal:
                answers[0] = replace(answer, text="Half", error=self.refusal)
            yield Progress(tuple(answers), 0, 0)
            if self.refusal:
                raise ModelError(self.refusal)
        finally:
            self.answer_closed.set()

    def _embed(self, backbone, frames):
        if self.failure:
            raise ModelError(self.failure)
        if isinstance(frames, list):
            self.queries += frames
            return normalize(np.array([[len(text), 9, 1] for text in frames], np.float32))
        time.sleep(0.4 if self.is_slow else 0)
        self.frames_embedded += len(frames)
        return normalize(frames.mean(axis=(1, 2)) + 1)
