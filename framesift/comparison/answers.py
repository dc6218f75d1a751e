"""How an answer stands, and what to call its model."""

from collections.abc import Collection
from pathlib import Path, PurePath
from typing import Literal

from ..vlm import Answer

AnswerState = Literal["done", "truncated", "looped", "running", "stopped", "failed"]

ANSWER_NOTES = {
    "truncated": "Cut off at the token limit",
    "looped": "Stopped, as it kept repeating itself",
    "running": "Still being written",
    "stopped": "Stopped before it ended",
}


def answer_state(answer: Answer, is_running: bool) -> AnswerState:
    """Say how an answer ended, or that it has not, given whether the model is still at work."""
    if answer.error:
        return "failed"
    if not answer.finished:
        return "running" if is_running else "stopped"
    if answer.looped:
        return "looped"
    return "truncated" if answer.truncated else "done"


def model_title(name: str, others: Collection[str] = ()) -> str:
    """Return the shortest end of a model's name that none of the others has.

    "Qwen/Qwen3-VL" alone is "Qwen3-VL", and beside "mine/Qwen3-VL" it is whole. A folder's
    path is the operator's business, so no more of it is shown than that.
    """
    parts = PurePath(name).parts
    rivals = [PurePath(other).parts for other in others if other != name]
    length = 1
    while length < len(parts) and any(rival[-length:] == parts[-length:] for rival in rivals):
        length += 1
    return PurePath(*parts[-length:]).as_posix()


def without_folders(text: str, *names: str | None) -> str:
    """Where a text names a network by its path on this machine, leave only the last part.

    A name on the Hub, such as "Qwen/Qwen3-VL", stays whole.
    """
    for name in names:
        if name and (Path(name).is_absolute() or Path(name).is_dir()) and Path(name).name:
            text = text.replace(name, Path(name).name)
    return text
