"""Noticing frames that a server leaves out without a word, as Ollama does to fit its context.

The one trace is the prompt's token count. A frame costs tens of tokens in one model and thousands
in another, so its cost is measured by a probe: two short prompts that differ by one blank image.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from PIL import Image

from ..errors import ModelError
from ..prompt import build_messages
from ..video import Size, fit_area
from .completions import Messages
from .interface import LOWER_FRAMES, Request

PROBE_FRAMES = 3  # some models spend more on a lone image, so even the shorter prompt has two
MIN_LABEL_TOKENS = 5  # for "<0.0 seconds>"
MIN_IMAGE_TOKENS = 3  # a smaller difference is only the spacing between parts

CountTokens = Callable[[Messages], Awaitable[int]]
"""Returns the length of a prompt, or 0 if the server will not say."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Probe:
    """What a prompt of blank frames and a one-word question costs."""

    frames: int
    prompt_tokens: int
    image_tokens: int  # for one of the frames

    def min_tokens(self, request: Request) -> int:
        """Return the fewest tokens that a request with frames of this size can take.

        If 3 frames cost 220 tokens and an image 64, then 8 frames and a question of 4 words cost
        at least 220 + 5 * (64 + 5) + 3 = 568.
        """
        more_frames = len(request.images) - self.frames
        more_words = len(request.question.split()) - 1
        frame_tokens = self.image_tokens + MIN_LABEL_TOKENS
        return self.prompt_tokens + more_frames * frame_tokens + more_words


class DropCheck:
    """Checks one model's token counts, remembering the cost of each size of frame."""

    def __init__(self, max_pixels: int) -> None:
        self._max_pixels = max_pixels
        self._probes: dict[tuple[Size, int], Probe] = {}
        self._has_warned = False

    async def check(self, request: Request, prompt_tokens: int, count: CountTokens) -> None:
        """Raise a ModelError if `prompt_tokens` is too few for all the request's frames.

        Without the server's counts nothing is known against the answer, so it only warns.
        """
        if not request.images:
            return
        probe = await self._probe(request, count) if prompt_tokens else None
        if probe is None:
            if not self._has_warned:
                logger.warning("The chat server counts no tokens: dropped frames cannot be noticed")
            self._has_warned = True
            return
        needed = probe.min_tokens(request)
        if prompt_tokens < needed - probe.image_tokens / 2:
            raise ModelError(
                f"The chat server dropped frames: it read {prompt_tokens:,} tokens, where "
                f"{len(request.images)} frames need at least {needed:,}. {LOWER_FRAMES}, or raise "
                "the server's context size (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )

    async def _probe(self, request: Request, count: CountTokens) -> Probe | None:
        """Return the cost of the request's smallest frame, or None if the server will not say."""
        smallest = min(request.images, key=lambda image: image.width * image.height)
        size = fit_area(smallest.size, self._max_pixels)
        frames = min(len(request.images), PROBE_FRAMES)
        if (size, frames) in self._probes:
            return self._probes[size, frames]

        blanks = [Image.new("L", size, 100 * number) for number in range(frames)]
        messages = build_messages(
            blanks, range(frames), "Why", style="openai", max_pixels=self._max_pixels
        )
        with_all = await count(messages)
        del messages[0]["content"][-2]  # the last image, which comes before the question
        with_one_less = await count(messages)
        if not with_all or not with_one_less:
            return None
        if with_all - with_one_less < MIN_IMAGE_TOKENS:
            raise ModelError(
                "The chat server ignored frames: one more image adds nothing to its token count. "
                "Choose a vision model that takes several images, or raise the server's "
                "context size (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        self._probes[size, frames] = Probe(frames, with_all, with_all - with_one_less)
        return self._probes[size, frames]
