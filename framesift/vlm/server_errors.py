"""Saying what went wrong with a chat server, without giving the server away.

A visitor to the page reads these errors. A server's own words can hold its address or part of the
key, in forms that no filter would know, so they choose our message and are never part of it.
"""

import re

import openai

from ..errors import ModelError, ServerUnusableError
from .interface import LOWER_FRAMES

ONLY_THOUGHT = (
    "gave no answer: the model spent its tokens on thinking. Choose a model that does not think, "
    'or set FRAMESIFT_SERVER_FIELDS to {"reasoning_effort": "none"} or {"max_tokens": 4096}.'
)

# The first pattern that matches wins. The context comes before the count of images, because
# vLLM's message for an overflow goes on to speak of "the number of images".
ADVICE_BY_WORDS = {
    r"context[ _](size|length|window)|max\w*.model.len|(prompt|input) is too long": (
        f"has too small a context for this request. {LOWER_FRAMES} or FRAMESIFT_MAX_PIXELS, "
        "or raise the server's context size."
    ),
    r"at most \d+ image|too many images|(number of|max\w*)[ _]images|images per request": (
        f"refused that many images. {LOWER_FRAMES}, or raise the server's limit on images."
    ),
    r"image input is not supported|not a multimodal model|does not support (image|vision)": (
        "takes no images with this model. Choose a vision model; llama.cpp also needs --mmproj."
    ),
    r"could not finish the message because max_tokens": ONLY_THOUGHT,
}
ADVICE_BY_STATUS = {
    401: "refused the key. Check FRAMESIFT_SERVER_KEY.",
    403: "denied access. Check FRAMESIFT_SERVER_KEY and FRAMESIFT_MODEL.",
    404: "has no such model or path. Check FRAMESIFT_MODEL, and the /v1 in FRAMESIFT_SERVER_URL.",
    413: f"refused so large a request. {LOWER_FRAMES} or FRAMESIFT_MAX_PIXELS.",
    429: "is too busy, or the quota is spent. Try later, or lower FRAMESIFT_SERVER_REQUESTS.",
}
UNUSABLE_STATUSES = {401, 403, 404}


class ServerTimeoutError(ModelError):
    """A chat server stayed silent. It may hang, or this one request may be too long for it."""


def recognise(error: Exception, timeout_seconds: int) -> ModelError | None:
    """Return our explanation of what the client raised, or None if we have none."""
    if isinstance(error, openai.APITimeoutError | TimeoutError):
        return ServerTimeoutError(
            f"The chat server did not reply in time. Check that it is running. {LOWER_FRAMES}, "
            f"or raise FRAMESIFT_SERVER_TIMEOUT from {timeout_seconds} seconds."
        )
    if isinstance(error, openai.APIConnectionError):
        return ServerUnusableError(
            "The chat server cannot be reached, or hung up. "
            "Check that it runs at FRAMESIFT_SERVER_URL."
        )
    status = getattr(error, "status_code", None)
    if status in ADVICE_BY_STATUS:
        kind = ServerUnusableError if status in UNUSABLE_STATUSES else ModelError
        return kind(f"The chat server {ADVICE_BY_STATUS[status]}")
    for pattern, advice in ADVICE_BY_WORDS.items():
        if re.search(pattern, words_of(error), re.IGNORECASE):
            return ModelError(f"The chat server {advice}")
    return None


def words_of(error: Exception) -> str:
    """Return what the server said, which is not fit to show."""
    return str(getattr(error, "body", None) or error)
