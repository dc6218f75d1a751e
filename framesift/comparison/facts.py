"""What is known of some samplers on one video. The page and the command both fill it in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..analysis import Video
from ..backbones import HSV
from ..budget import Budget
from ..selection import Selection
from ..selectors import Sampler
from ..synflash import Hidden
from ..video import TimeRange
from ..vlm import Answer
from .contents import Contents

# A waiting row has not started: it needs a query, or someone's consent to a long run.
RowState = Literal["done", "running", "waiting", "stopped", "failed"]


@dataclass(frozen=True)
class ComparedRow:
    """One sampler's results. Whatever has not been made or measured is None.

    Attributes:
        sampler: With its options.
        state: It has a selection if this is "done", and otherwise none.
        selection: Its picks.
        error: Why it failed.
        seconds: What it would take to pick alone.
        distortion: In the comparison's `distortion_backbone`.
        repeats: For each pick, whether it repeats an earlier one.
        answer: What the model has said of its frames.
    """

    sampler: Sampler
    state: RowState
    selection: Selection | None = None
    error: str = ""
    seconds: float | None = None
    distortion: float | None = None
    repeats: Sequence[bool] | None = None
    answer: Answer | None = None


@dataclass(frozen=True)
class AskedQuestion:
    """A question as it was sent, whatever the settings have become since.

    Attributes:
        text: Its words.
        close_ups: Whether they were switched on.
        is_running: Whether the model is still at work on it.
        error: Why the model failed as a whole. A failure on one row is in that row's answer.
    """

    text: str
    close_ups: bool
    is_running: bool = False
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Some rows on one video, as they stand at one moment.

    Attributes:
        video: What they pick from.
        budget: Every row's.
        time_range: Every row's.
        rows: In the order in which they are shown.
        flashes: Those that are known to be hidden in the video.
        contents: The range's shots and events, once they are known.
        distortion_backbone: What every row's distortion is measured in.
        close_ups: Whether they are switched on, which counts only until there is a question.
        question: What the model was asked, if anything.
    """

    video: Video
    budget: Budget
    time_range: TimeRange
    rows: Sequence[ComparedRow]
    flashes: Sequence[Hidden] = ()
    contents: Contents | None = None
    distortion_backbone: str = HSV
    close_ups: bool = True
    question: AskedQuestion | None = None

    @property
    def selections(self) -> list[Selection]:
        """Those of the rows that have one."""
        return [row.selection for row in self.rows if row.selection]

    @property
    def model_name(self) -> str | None:
        """The model that answered, if one did."""
        return next((row.answer.model for row in self.rows if row.answer), None)
