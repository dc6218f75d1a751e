"""Talking to an OpenAI-compatible server, and saying what went wrong without giving it away.

A visitor to the page reads these errors. A server's own words can hold its address or part of the
key, in forms that no filter would know, so they choose our message and are never part of it.
"""

import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import openai

from ..errors import ModelError, ServerUnusableError

CONNECT_SECONDS = 5
RETRIES = 2
PLAIN_HEADERS = {"accept", "content-type", "user-agent"}

LOWER_FRAMES = "Lower the number of frames (k or fps)"
REFUSALS = {
    r"at most \d+ image|too many images|(number of|max\w*)[ _]images|images per request": (
        f"refused that many images. {LOWER_FRAMES}, or raise the server's limit on images."
    ),
    r"context[ _](size|length|window)|max\w*.model.len|(prompt|input) is too long": (
        f"has too small a context for this request. {LOWER_FRAMES} or FRAMESIFT_MAX_PIXELS, "
        "or raise the server's context size."
    ),
    r"image input is not supported|not a multimodal model|does not support (image|vision)": (
        "takes no images with this model. Choose a vision model; llama.cpp also needs --mmproj."
    ),
}
STATUSES = {
    401: "refused the key. Check FRAMESIFT_SERVER_KEY.",
    403: "denied access. Check FRAMESIFT_SERVER_KEY and FRAMESIFT_MODEL.",
    404: "has no such model or path. Check FRAMESIFT_MODEL, and the /v1 in FRAMESIFT_SERVER_URL.",
    413: f"refused so large a request. {LOWER_FRAMES} or FRAMESIFT_MAX_PIXELS.",
    429: "is too busy, or the quota is spent. Try later, or lower FRAMESIFT_SERVER_REQUESTS.",
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    """Where a chat server is, and how to treat it."""

    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout_seconds: int  # of silence
    requests_at_once: int

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[openai.AsyncOpenAI]:
        """Give a client. Whatever fails in the block becomes a ModelError that is fit to show."""
        try:
            async with openai.AsyncOpenAI(
                base_url=self.url,
                api_key=self.key or "none",  # left out, it would be the user's OPENAI_API_KEY
                timeout=openai.Timeout(self.timeout_seconds, connect=CONNECT_SECONDS),
                max_retries=RETRIES,
            ) as client:
                # The client makes headers of other OPENAI_* variables, meant for another server.
                headers: dict[str, Any] = {
                    name: openai.omit
                    for name in client.default_headers
                    if name.lower() not in {*PLAIN_HEADERS, "authorization"}
                }
                headers["Authorization"] = f"Bearer {client.api_key}"
                yield client.with_options(set_default_headers=headers)
        except ModelError:
            raise
        except Exception as error:  # a reply of the wrong shape raises any kind
            kind = ServerUnusableError if _is_unusable(error) else ModelError
            raise kind(f"The chat server {self._explain(error)}") from None

    async def only_model(self) -> str:
        """Return the name of the one model that the server has."""
        async with self.connect() as client:
            names = [model.id for model in (await client.models.list(timeout=CONNECT_SECONDS)).data]
        if len(names) != 1:
            raise ModelError(f"The chat server has {len(names)} models. Set FRAMESIFT_MODEL.")
        return names[0]

    def _explain(self, error: Exception) -> str:
        if isinstance(error, openai.APITimeoutError):
            return (
                f"did not reply in time. Check that it is running. {LOWER_FRAMES}, "
                f"or raise FRAMESIFT_SERVER_TIMEOUT from {self.timeout_seconds} seconds."
            )
        if isinstance(error, openai.APIConnectionError):
            return "cannot be reached, or hung up. Check that it runs at FRAMESIFT_SERVER_URL."
        words, status = str(getattr(error, "body", None) or error), getattr(error, "status_code", 0)
        if status in STATUSES:
            return STATUSES[status]
        for pattern, refusal in REFUSALS.items():
            if re.search(pattern, words, re.IGNORECASE):
                return refusal
        words = words.replace(self.key, "[key]") if self.key else words
        logger.warning("The chat server failed with %s: %.500r", type(error).__name__, words)
        return f"failed{f' with status {status}' if status else ''}. framesift's log has the cause."


def _is_unusable(error: Exception) -> bool:
    is_down = type(error) is openai.APIConnectionError  # a time-out may be one long request's
    return is_down or getattr(error, "status_code", 0) in (401, 403, 404)


@dataclass(frozen=True)
class Ending:
    """How a reply ended. The counts are 0 if the server gives none."""

    prompt_tokens: int
    answer_tokens: int
    truncated: bool


async def chat(
    client: openai.AsyncOpenAI,
    model: str,
    messages: list[Any],
    max_tokens: int,
    on_text: Callable[[str], object] = lambda text: None,
) -> Ending:
    """Stream one greedy reply to `on_text`."""
    reason, usage = None, None
    async with await client.chat.completions.create(
        model=model,
        messages=messages,
        max_tokens=max_tokens,
        temperature=0,
        stream=True,
        stream_options={"include_usage": True},
    ) as chunks:
        async for chunk in chunks:
            usage = chunk.usage or usage
            for choice in chunk.choices or []:
                reason = choice.finish_reason or reason
                if choice.delta and choice.delta.content:
                    on_text(choice.delta.content)
    if reason in (None, "content_filter", "abort", "error"):
        raise ModelError(
            "The chat server did not finish its answer. It may have failed or filtered it, "
            "or FRAMESIFT_SERVER_URL may be some other page."
        )
    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
    return Ending(*counts, truncated=reason == "length")
