"""The one way to the network: a job goes in, and its outputs come out.

On ZeroGPU the far side is a forked process whose memory is thrown away and whose exceptions lose
their words. So all of this is plain picklable data, and what is worth keeping comes back.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from PIL import Image


@dataclass(frozen=True)
class Scoring:
    """Ways to end one prompt, and the tokens whose likelihood after each is wanted."""

    endings: list[list[int]]
    candidates: list[int]


@dataclass(frozen=True)
class Job:
    """A batch of prompts. Frames go by key, and each key is in `features` or in `new_frames`."""

    inputs: dict[str, NDArray[Any]]  # the processor's output, padded on the left
    frame_keys: list[str]  # in the order of the prompts' placeholders
    features: dict[str, bytes]
    new_frames: dict[str, Image.Image]
    max_new_tokens: int
    scoring: Scoring | None = None  # in place of generating


@dataclass(frozen=True)
class Encoded:
    """A new frame's vision features, for the caller to keep."""

    key: str
    features: bytes


@dataclass(frozen=True)
class Step:
    """The next token of every prompt. A finished answer gets padding."""

    tokens: list[int]


@dataclass(frozen=True)
class Scored:
    """The log-likelihood of each candidate after one ending."""

    log_likelihoods: list[float]


@dataclass(frozen=True)
class Heartbeat:
    """No news. A generator can be closed only at a yield, so the door never goes long without."""

    is_queued: bool = False  # the network is busy with another job


@dataclass(frozen=True)
class Failed:
    """The job ended in an error."""

    reason: str
    out_of_memory: bool = False


Output = Encoded | Step | Scored | Heartbeat | Failed
Door = Callable[[Job], Generator[Output, None, None]]
