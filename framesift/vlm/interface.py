"""What every kind of model takes and gives."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from ..errors import InputError

MAX_NEW_TOKENS = 256


@dataclass(frozen=True)
class Request:
    """A question about some frames, whose `times` are in seconds, or about none."""

    images: Sequence[Image.Image]
    times: Sequence[float]
    question: str

    def __post_init__(self) -> None:
        if len(self.times) != len(self.images):
            raise InputError(
                f"each image needs one time, but got {len(self.images)} and {len(self.times)}"
            )
        if not self.question.strip():
            raise InputError("question must not be empty")


def check_batch(requests: Sequence[Request], max_new_tokens: int) -> None:
    if not requests:
        raise InputError("requests must hold at least one request")
    if max_new_tokens < 1:
        raise InputError(f"max_new_tokens must be at least 1, not {max_new_tokens}")


@dataclass(frozen=True)
class Answer:
    """What a model said, or has said so far. The text is untrusted: show it as plain text."""

    text: str
    model: str
    prompt_tokens: int
    answer_tokens: int = 0
    seconds: float = 0.0  # from the request to the latest token, without loading the model
    finished: bool = False
    truncated: bool = False  # cut off at the token limit

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Progress:
    """The state of a batch: one answer a request. The frames are read before any text comes."""

    answers: tuple[Answer, ...]
    frames_read: int
    frames_total: int  # a local model reads a frame once, however many requests share it


class Model(Protocol):
    """Anything that answers requests."""

    name: str
    device: str  # where it runs, in words that any visitor may see
    max_pixels: int  # larger frames are scaled down, so there is no use in decoding them larger

    def stream(
        self, requests: Sequence[Request], *, max_new_tokens: int = MAX_NEW_TOKENS
    ) -> Generator[Progress, None, None]:
        """Answer the requests together. Each text only grows, and closing stops the work."""

    def prompt_text(self, request: Request) -> str:
        """Return what the model is sent, with a placeholder for each frame."""
