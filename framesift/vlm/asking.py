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
    close_ups: bool = True,
    max_new_tokens: int = MAX_NEW_TOKENS,
    on_text: Callable[[str], object] | None = None,
) -> Answer:
    """Return a model's answer to a question about the picked frames.

    Args:
        picks: The frames, from `select`.
        question: What to ask, as plain text.
        model: A name on the Hugging Face Hub, a folder or a loaded model. With a chat server set,
            it is the server's name for a model. None takes the default.
        close_ups: Whether a pick's event is enlarged and pointed out to the model.
        max_new_tokens: The length at which the answer is cut off, which `truncated` then says.
        on_text: Called with each new piece of the answer.

    Raises:
        InputError: The question is blank, `max_new_tokens` is less than 1, or a setting is wrong.
        ModelError: The model cannot be loaded or cannot answer.
        VideoError: The frames can no longer be read.
    """
    if not question.strip():  # say so before a download, not after
        raise InputError("question must not be empty")
    if model is None or isinstance(model, str | os.PathLike):
        model = load_model(model)
    request = Request.about(picks, question, max_pixels=model.max_pixels, close_ups=close_ups)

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
    close_ups: bool = True,
    max_new_tokens: int = MAX_NEW_TOKENS,
    on_text: Callable[[str], object] | None = None,
) -> Answer:
    """Return a description of the picked frames.

    Args:
        picks: The frames, from `select`.
        style: "short" asks for one sentence, and "detailed" for everything, however brief.
        prompt: What to ask in place of the style's own words.
        model: As for `ask`.
        close_ups: As for `ask`.
        max_new_tokens: As for `ask`.
        on_text: As for `ask`.

    Raises:
        InputError: The style is unknown, or as for `ask`.
        ModelError: As for `ask`.
        VideoError: As for `ask`.
    """
    if style not in CAPTION_PROMPTS:
        raise InputError(f"style must be one of {', '.join(CAPTION_PROMPTS)}, not {style!r}")
    question = prompt or CAPTION_PROMPTS[style]
    return ask(
        picks,
        question,
        model=model,
        close_ups=close_ups,
        max_new_tokens=max_new_tokens,
        on_text=on_text,
    )
