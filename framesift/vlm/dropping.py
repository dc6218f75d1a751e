"""Noticing frames that a server leaves out without a word, as Ollama does to fit its context.

The one trace is the prompt's token count. A frame costs tens of tokens in one model and thousands
in another, so its price is asked of the server: two short prompts that differ by one blank image.
"""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from PIL import Image

from ..errors import ModelError
from ..prompt import build_messages
from ..video import Size, fit_area
from .client import LOWER_FRAMES
from .interface import Request

TRIAL_FRAMES = 3  # some models spend more on a lone image, so even the shorter trial has two
LEAST_LABEL_TOKENS = 5  # for "<0.0 seconds>"
LEAST_IMAGE_TOKENS = 3  # a smaller difference is only the spacing between parts

CountTokens = Callable[[list[dict[str, Any]]], Awaitable[int]]

logger = logging.getLogger(__name__)


class DropCheck:
    """Checks one model's token counts, remembering the price of each size of frame."""

    def __init__(self, max_pixels: int) -> None:
        self._max_pixels = max_pixels
        self._trials: dict[tuple[Size, int], tuple[int, int]] = {}
        self._has_warned = False

    async def check(self, request: Request, prompt_tokens: int, count: CountTokens) -> None:
        """Raise a ModelError if `prompt_tokens` is too few for all the request's frames."""
        if not request.images:
            return
        if not prompt_tokens:
            if not self._has_warned:
                logger.warning("The chat server counts no tokens: dropped frames cannot be noticed")
            self._has_warned = True
            return
        frames = len(request.images)
        smallest = min(request.images, key=lambda image: image.width * image.height)
        size, tried = fit_area(smallest.size, self._max_pixels), min(frames, TRIAL_FRAMES)
        trial_tokens, image_tokens = await self._trial(size, tried, count)
        if image_tokens < LEAST_IMAGE_TOKENS:
            raise ModelError(
                "The chat server ignored frames: one more image adds nothing to its token count. "
                "Choose a vision model that takes several images, or raise the server's "
                "context size."
            )
        self._trials[size, tried] = trial_tokens, image_tokens
        more_words = len(request.question.split()) - 1
        least = trial_tokens + more_words + (frames - tried) * (image_tokens + LEAST_LABEL_TOKENS)
        if prompt_tokens < least - image_tokens / 2:
            raise ModelError(
                f"The chat server dropped frames: it read {prompt_tokens:,} tokens, where {frames} "
                f"frames need at least {least:,}. {LOWER_FRAMES}, or raise the server's context "
                "size (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )

    async def _trial(self, size: Size, frames: int, count: CountTokens) -> tuple[int, int]:
        """Return the tokens in a prompt of blank frames and one word, and those of one image."""
        if known := self._trials.get((size, frames)):
            return known
        blanks = [Image.new("L", size, 100 * number) for number in range(frames)]
        messages = build_messages(
            blanks, range(frames), "Why", style="openai", max_pixels=self._max_pixels
        )
        whole = await count(messages)
        del messages[0]["content"][-2]  # the last image
        return whole, whole - await count(messages)
