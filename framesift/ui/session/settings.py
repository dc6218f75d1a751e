"""What a visitor has chosen, and the samplers that it amounts to."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ...backbones import BACKBONES
from ...budget import Budget
from ...errors import InputError
from ...selectors import SAMPLERS, Sampler
from ...selectors.outside import class_path
from ...video import WHOLE_VIDEO, TimeRange
from ..resources.bundled import EXAMPLES, ExampleVideo
from ..resources.limits import require_listed

FIRST_SAMPLERS = "sift", "infoshot", "uniform"
BUDGET_UNITS = "k", "max_k", "fps"
FIRST_K = 6
FIRST_FPS = 0.5
FIRST_QUESTION = "What happens in this video?"
MOST_ROWS = 12


@dataclass(frozen=True)
class RowSpec:
    """A sampler with the options set on its own row. The rest follow the page."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    def __post_init__(self) -> None:
        require_listed("sampler", self.name, SAMPLERS)
        if "backbone" in self.options:
            require_listed("backbone", self.options["backbone"], BACKBONES)


@dataclass(frozen=True)
class Removal:
    """A row that has been taken off the page, and its place among the others."""

    spec: RowSpec
    place: int


def _first_rows() -> tuple[RowSpec, ...]:
    """Those of the operator's own samplers come last."""
    own = [name for name, sampler in SAMPLERS.items() if class_path(sampler())]
    return tuple(map(RowSpec, [*FIRST_SAMPLERS, *own][:MOST_ROWS]))


@dataclass(frozen=True)
class PageSettings:
    """One visitor's choices. Making them raises an InputError if any row could not run.

    What is switched off is remembered: `k` while the unit is "fps", and the rows of `samplers_off`.
    """

    backbone: str
    unit: str = "k"  # one of BUDGET_UNITS
    k: int = FIRST_K
    fps: float = FIRST_FPS
    question: str = FIRST_QUESTION
    model: str | None = None  # the runtime's first
    close_ups: bool = True
    rows: tuple[RowSpec, ...] = field(default_factory=_first_rows)
    samplers_off: frozenset[str] = frozenset()
    time_range: TimeRange = WHOLE_VIDEO

    def __post_init__(self) -> None:
        require_listed("backbone", self.backbone, BACKBONES)
        require_listed("unit", self.unit, BUDGET_UNITS)
        Budget(k=self.k)  # each refuses a bad number
        Budget(fps=self.fps)
        if len(self.shown_rows) > MOST_ROWS:
            raise InputError(
                f"That would make {len(self.shown_rows)} rows, and the page shows at most "
                f"{MOST_ROWS} rows. Remove some first."
            )
        for spec in self.rows:
            self.sampler_for(spec)

    @property
    def budget(self) -> Budget:
        if self.unit == "fps":
            return Budget(fps=self.fps)
        return Budget(max_k=self.k) if self.unit == "max_k" else Budget(k=self.k)

    @property
    def shown_rows(self) -> tuple[RowSpec, ...]:
        return tuple(spec for spec in self.rows if spec.name not in self.samplers_off)

    def for_new_video(self, example: ExampleVideo | None) -> Self:
        """Clear the range. An example brings its own question, which an upload does not keep."""
        question = self.question
        if example:
            question = example.question
        elif any(question == each.question for each in EXAMPLES.values()):
            question = FIRST_QUESTION
        return replace(self, question=question, time_range=WHOLE_VIDEO)

    def sampler_for(self, spec: RowSpec) -> Sampler:
        """Return a row's sampler. The page's backbone goes only to those that need one."""
        sampler = SAMPLERS[spec.name]()
        shared: dict[str, Any] = {}
        if sampler.needs.backbone and sampler.accepts_backbone(self.backbone):
            shared["backbone"] = self.backbone
        return sampler.with_options({**shared, **spec.options}).asked(self.question)
