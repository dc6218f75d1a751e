"""Connecting to an OpenAI-compatible chat server."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import openai

from ..errors import ModelError
from .server_errors import recognise, words_of

CONNECT_SECONDS = 5
RETRIES = 2
SENT_HEADERS = {"accept", "authorization", "content-type", "user-agent"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    """Where a chat server is, and how to treat it."""

    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout_seconds: int  # of silence
    requests_at_once: int
    fields_json: str = field(repr=False)  # what the operator adds to each request

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[openai.AsyncOpenAI]:
        """Give a client. Whatever fails in the block becomes a ModelError that is fit to show."""
        with self.explaining_errors():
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
                    if name.lower() not in SENT_HEADERS
                }
                headers["Authorization"] = f"Bearer {client.api_key}"
                yield client.with_options(set_default_headers=headers)

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn whatever fails in the block into a ModelError that holds no address or key."""
        try:
            yield
        except ModelError:
            raise
        except Exception as error:  # a reply of the wrong shape raises any kind
            raise recognise(error, self.timeout_seconds) or self._log_unknown(error) from None

    async def only_model(self) -> str:
        """Return the name of the server's one model, or raise a ModelError."""
        async with self.connect() as client:
            models = await client.models.list(timeout=CONNECT_SECONDS)
            names = [model.id for model in models.data]
        if len(names) != 1:
            raise ModelError(f"The chat server has {len(names)} models. Set FRAMESIFT_MODEL.")
        return names[0]

    def _log_unknown(self, error: Exception) -> ModelError:
        """Write the server's words to the log, and return an error that points there."""
        words = words_of(error)
        if self.key:
            words = words.replace(self.key, "[key]")
        logger.warning("The chat server failed with %s: %.500r", type(error).__name__, words)
        status = getattr(error, "status_code", None)
        failed = f"failed with status {status}" if status else "failed"
        return ModelError(f"The chat server {failed}. framesift's log has the cause.")
