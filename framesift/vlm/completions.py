"""One streamed chat completion, asked for in the fields that the model accepts."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk

from ..errors import ModelError
from .client import Server
from .server_errors import ONLY_THOUGHT, words_of

Messages = list[Any]

# Ollama reads only the first of these, and OpenAI's reasoning models accept only the second.
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
THOUGHT_FIELDS = ("reasoning", "reasoning_content")  # of a delta; servers differ
BROKEN_OFF = {None, "content_filter", "abort", "error"}  # values of finish_reason

logger = logging.getLogger(__name__)


@dataclass
class Completion:
    """A server's reply. The counts are 0 if the server gives none."""

    text: str = ""
    has_thought: bool = False
    finish_reason: str | None = None
    prompt_tokens: int = 0
    answer_tokens: int = 0

    @property
    def truncated(self) -> bool:
        return self.finish_reason == "length"

    def add(self, chunk: ChatCompletionChunk) -> None:
        """Take in the next piece of the stream."""
        if chunk.usage:
            self.prompt_tokens = chunk.usage.prompt_tokens or 0
            self.answer_tokens = chunk.usage.completion_tokens or 0
        for choice in chunk.choices or []:
            self.finish_reason = choice.finish_reason or self.finish_reason
            if choice.delta:
                self.text += choice.delta.content or ""
                self.has_thought |= any(getattr(choice.delta, f, None) for f in THOUGHT_FIELDS)

    def check(self) -> None:
        """Raise a ModelError unless it holds an answer."""
        if self.finish_reason in BROKEN_OFF:
            raise ModelError(
                "The chat server did not finish its answer. It may have failed or filtered it, "
                "or FRAMESIFT_SERVER_URL may be some other page."
            )
        text = self.text.strip()
        # OpenAI hides a model's thoughts, so there the only sign is tokens spent on no text.
        thought_apart = not text and (self.has_thought or self.truncated)
        thought_aloud = text.startswith("<think>") and "</think>" not in text
        if thought_apart or thought_aloud:
            raise ModelError(f"The chat server {ONLY_THOUGHT}")
        if not text:
            raise ModelError("The chat server gave an empty answer. Try another question or model.")


class Completions:
    """Asks one model for completions, and remembers which of our fields it has refused."""

    def __init__(self, server: Server, model_name: str) -> None:
        self._server = server
        self._model_name = model_name
        self._refused: set[str] = set()

    async def answer(
        self,
        client: openai.AsyncOpenAI,
        messages: Messages,
        max_new_tokens: int,
        on_text: Callable[[str], object],
    ) -> Completion:
        """Return the model's answer, calling `on_text` with the text so far as it grows.

        Raises:
            ModelError: The request failed, or the reply holds no answer.
        """
        added = json.loads(self._server.fields_json)
        limit = added.get("max_tokens") or added.get("max_completion_tokens") or max_new_tokens
        completion = await self._complete(client, messages, limit, on_text)
        completion.check()
        return completion

    async def count_tokens(self, client: openai.AsyncOpenAI, messages: Messages) -> int:
        """Return the length of a prompt, or 0 if the server does not say.

        Raises:
            ModelError: The request failed.
        """
        completion = await self._complete(client, messages, 1, lambda text: None)
        return completion.prompt_tokens

    async def _complete(
        self,
        client: openai.AsyncOpenAI,
        messages: Messages,
        limit: int,
        on_text: Callable[[str], object],
    ) -> Completion:
        completion = Completion()
        with self._server.explaining_errors():
            # The client would try again after each time-out. This deadline covers all its tries.
            async with asyncio.timeout(self._server.timeout_seconds):
                chunks = await self._open_stream(client, messages, limit)
            async with chunks:
                async for chunk in chunks:
                    completion.add(chunk)
                    on_text(completion.text)
        return completion

    async def _open_stream(
        self, client: openai.AsyncOpenAI, messages: Messages, limit: int
    ) -> openai.AsyncStream[ChatCompletionChunk]:
        """Send the request, and again without each field of ours that the model refuses."""
        while True:
            refused_before = set(self._refused)  # other requests may add to it meanwhile
            try:
                return await client.chat.completions.create(
                    model=self._model_name,
                    messages=messages,
                    stream=True,
                    extra_body=self._fields(limit),
                )
            except openai.BadRequestError as error:
                refused = _unsupported_field(error)
                if refused is None or refused in refused_before:
                    raise
                if refused == "temperature" and refused not in self._refused:
                    logger.warning("%s refuses temperature 0, so answers vary", self._model_name)
                self._refused.add(refused)

    def _fields(self, limit: int) -> dict[str, Any]:
        """Return our fields under the operator's, in which a null takes a field out."""
        fields: dict[str, Any] = {"stream_options": {"include_usage": True}}
        if "temperature" not in self._refused:
            fields["temperature"] = 0
        fields |= json.loads(self._server.fields_json)
        fields |= dict.fromkeys(LIMIT_FIELDS)
        limit_field = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        fields[limit_field] = limit
        return {name: value for name, value in fields.items() if value is not None}


def _unsupported_field(error: openai.BadRequestError) -> str | None:
    """Read the name out of, say, "Unsupported value: 'temperature' does not support 0"."""
    pattern = r"unsupported (?:parameter|value): \W*(max_tokens|temperature)"
    match = re.search(pattern, words_of(error), re.IGNORECASE)
    return match[1] if match else None
