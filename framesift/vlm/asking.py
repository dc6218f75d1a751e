"""One question about one selection."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import Literal

from ..errors import InputError
from ..selection import Selection
from .catalog import load_model
from .interface import MAX_NEW_TOKENS, Answer, Model, Request

CAPTION_PROMPTS = {
    "short": "Describe this video in one sentence.",
    "detailed": "Describe this video in detail, including anything that appears only briefly.",
}


def ask(
    picks: Selection,
    question: str,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    max_new_tokens: int = MAX_NEW_TOKENS,
    on_text: Callable[[str], object] | None = None,
) -> Answer:
    """Return a model's answer to a question about the picked frames.

    `model` is a name on the Hugging Face Hub, a folder or a loaded model, or with a chat server
    set, the server's name for one. `on_text` is called with each new piece of the answer.
    """
    if not question.strip():  # say so before a download, not after
        raise InputError("question must not be empty")
    if model is None or isinstance(model, str | os.PathLike):
        model = load_model(model)
    request = Request(picks.images(max_pixels=model.max_pixels), picks.times, question)

    shown = 0
    with closing(model.stream([request], max_new_tokens=max_new_tokens)) as stream:
        for progress in stream:
            (answer,) = progress.answers
            if on_text and len(answer.text) > shown:
                on_text(answer.text[shown:])
                shown = len(answer.text)
    return answer


def caption(
    picks: Selection,
    style: Literal["short", "detailed"] = "short",
    *,
    prompt: str | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    max_new_tokens: int = MAX_NEW_TOKENS,
    on_text: Callable[[str], object] | None = None,
) -> Answer:
    """Return a description of the picked frames. A `prompt` replaces that of the style."""
    if style not in CAPTION_PROMPTS:
        raise InputError(f"style must be one of {', '.join(CAPTION_PROMPTS)}, not {style!r}")
    question = prompt or CAPTION_PROMPTS[style]
    return ask(picks, question, model=model, max_new_tokens=max_new_tokens, on_text=on_text)
