"""What every kind of model takes and gives."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, runtime_checkable

from PIL import Image

from ..close_ups import read_frames
from ..errors import InputError, ModelError
from ..progress import report
from ..prompt import MAX_PIXELS, Style, build_messages
from ..selection import Selection

MAX_NEW_TOKENS = 256
LOWER_FRAMES = "Lower the number of frames (k or fps)"  # the advice of many errors


@dataclass(frozen=True)
class Request:
    """A question about some frames, or about none.

    Attributes:
        images: The frames, in the order in which the model gets them.
        times: Each frame's time in seconds.
        question: What to ask. It is plain text, whatever control tokens it spells.
        notes: If any, a few words for each frame, which go with its time. They may be empty.

    Raises:
        InputError: The question is blank, or there is not one time for each image.
    """

    images: Sequence[Image.Image]
    times: Sequence[float]
    question: str
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.times) != len(self.images):
            raise InputError(
                f"each image needs one time, but got {len(self.images)} and {len(self.times)}"
            )
        if not self.question.strip():
            raise InputError("question must not be empty")

    @classmethod
    def about(
        cls,
        picks: Selection,
        question: str,
        *,
        max_pixels: int = MAX_PIXELS,
        close_ups: bool = True,
    ) -> Self:
        """Ask about a selection's frames, with the close-ups of its events unless told not to.

        Raises:
            InputError: The question is blank, or `max_pixels` is less than 1.
            VideoError: The frames can no longer be read.
        """
        [frames] = read_frames(picks.video, [picks.picks], max_pixels, close_ups=close_ups)
        return cls(frames.images, frames.times, question, frames.notes)

    def to_messages(
        self, *, style: Style = "transformers", max_pixels: int = MAX_PIXELS
    ) -> list[dict[str, Any]]:
        """Return the chat messages, as `prompt.build_messages` makes them."""
        return build_messages(
            self.images,
            self.times,
            self.question,
            notes=self.notes,
            style=style,
            max_pixels=max_pixels,
        )


def check_batch(requests: Sequence[Request], max_new_tokens: int) -> None:
    """Raise an InputError unless these are valid arguments of `Model.stream`."""
    if not requests:
        raise InputError("requests must hold at least one request")
    if max_new_tokens < 1:
        raise InputError(f"max_new_tokens must be at least 1, not {max_new_tokens}")


@dataclass(frozen=True)
class Answer:
    """What a model said, or has said so far.

    Attributes:
        text: The words. They are untrusted: show them as plain text.
        model: The model's name.
        prompt_tokens: The length of the prompt, frames included, or None if it is not known.
        answer_tokens: The length of the answer, or None. A chat server may not say.
        seconds: The time from the request to the latest token, without loading the model.
        finished: Whether the answer has ended, well or not.
        truncated: Whether it was cut off at the token limit.
        looped: Whether it was stopped because it kept repeating itself.
        error: Why this request failed, in words fit to show, or None. With an error, `text` is
            whatever came before the failure, and must not be taken for an answer.
    """

    text: str
    model: str
    prompt_tokens: int | None = None
    answer_tokens: int | None = None
    seconds: float = 0.0
    finished: bool = False
    truncated: bool = False
    error: str | None = None
    looped: bool = False

    def __str__(self) -> str:
        return self.text

    @property
    def cost(self) -> str:
        """As much as is known of its tokens and time: "460 tokens in, 12 out, 3.1 s"."""
        known = []
        if self.prompt_tokens:
            known.append(f"{self.prompt_tokens} tokens in")
        if self.answer_tokens:
            known.append(f"{self.answer_tokens} {'out' if known else 'tokens out'}")
        return ", ".join([*known, f"{self.seconds:.1f} s"])


@dataclass(frozen=True)
class Progress:
    """The state of a call to `Model.stream`.

    Attributes:
        answers: One for each request, in their order.
        frames_read: How many frames the model has taken in. A request's frames are all read
            before any of its text comes.
        frames_total: How many it has to. A local model reads a frame once, however many requests
            share it.
        waiting_for: In words fit to show, what the call waits for while there is no sign that the
            model is at work on it. Otherwise "".
    """

    answers: tuple[Answer, ...]
    frames_read: int
    frames_total: int
    waiting_for: str = ""

    def report(self) -> None:
        """Tell whoever shows progress what the model is known to be doing."""
        is_writing = any(answer.text and not answer.finished for answer in self.answers)
        if self.waiting_for:
            report(f"Waiting for {self.waiting_for}", 0, None)
        elif self.frames_read < self.frames_total and not is_writing:
            report("The model is reading frames", self.frames_read, self.frames_total)
        else:
            report("The model is answering", 0, None)


class Model(Protocol):
    """Anything that answers requests."""

    name: str
    device: str  # where it runs, in words that any visitor may see
    max_pixels: int  # larger frames are scaled down, so there is no use in decoding them larger

    def stream(
        self, requests: Sequence[Request], *, max_new_tokens: int = MAX_NEW_TOKENS
    ) -> Generator[Progress, None, None]:
        """Answer the requests together. Closing the generator stops the work.

        A request that fails does not stop the others. Its answer gets an `error`, and is finished.

        Args:
            requests: One or more questions, each with its frames.
            max_new_tokens: The length at which an answer is cut off.

        Yields:
            The answers so far, several times a second. Each text only grows.

        Raises:
            InputError: There are no requests, or `max_new_tokens` is less than 1.
            ModelError: A request failed. This comes after the last `Progress`, in which every
                answer is finished, so a caller that shows each answer's `error` can ignore it.
                A failure of no one request, such as a spent GPU quota, is raised at once.
        """

    def prompt_text(self, request: Request) -> str:
        """Return what the model is sent, with a placeholder for each frame."""


@runtime_checkable
class ScoringModel(Model, Protocol):
    """A model that can also say how likely a reply is, as a local one can."""

    def log_likelihoods(
        self, requests: Sequence[Request], replies: Sequence[str]
    ) -> list[list[float]]:
        """Weigh some replies against each other, for questions about the same frames.

        Args:
            requests: They differ only in their questions.
            replies: They differ only in their last tokens, as "Answer: A" and "Answer: B" do.

        Returns:
            For each request, the log-likelihood of each reply's last token after the rest of it.

        Raises:
            ModelError: The model failed, or its tokens do not split the replies in that way.
        """


class Answers:
    """The answers of one call to `Model.stream`, as they are written. A row is a request."""

    def __init__(self, model_name: str, rows: int) -> None:
        self._answers = [Answer("", model_name)] * rows
        self._failures: dict[int, ModelError] = {}

    def __getitem__(self, row: int) -> Answer:
        return self._answers[row]

    def __setitem__(self, row: int, answer: Answer) -> None:
        self._answers[row] = answer

    def snapshot(self) -> tuple[Answer, ...]:
        """Return the answers as they are now."""
        return tuple(self._answers)

    def fail(self, row: int, error: ModelError) -> None:
        """End one answer with an error."""
        self._failures[row] = error
        self[row] = replace(self[row], finished=True, error=str(error))

    def raise_first_failure(self) -> None:
        """Raise the error of the first row that failed, if any did."""
        if self._failures:
            raise self._failures[min(self._failures)]
