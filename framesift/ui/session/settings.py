"""What a visitor has chosen, and the samplers that it amounts to."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...backbones import BACKBONES
from ...budget import Budget
from ...errors import InputError
from ...selectors import SAMPLERS, Sampler
from ...selectors.outside import class_path
from ...video import WHOLE_VIDEO, TimeRange
from ..resources.limits import require_listed

FIRST_SAMPLERS = "sift", "infoshot", "uniform"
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


def _first_rows() -> tuple[RowSpec, ...]:
    """Those of the operator's own samplers come last."""
    own = [name for name, sampler in SAMPLERS.items() if class_path(sampler())]
    return tuple(map(RowSpec, [*FIRST_SAMPLERS, *own][:MOST_ROWS]))


@dataclass(frozen=True)
class PageSettings:
    """One visitor's choices. Making them raises an InputError if any row could not run."""

    backbone: str
    budget: Budget = field(default_factory=lambda: Budget(FIRST_K))
    question: str = FIRST_QUESTION
    model: str | None = None  # the runtime's first
    close_ups: bool = True
    rows: tuple[RowSpec, ...] = field(default_factory=_first_rows)
    time_range: TimeRange = WHOLE_VIDEO

    def __post_init__(self) -> None:
        require_listed("backbone", self.backbone, BACKBONES)
        if len(self.rows) > MOST_ROWS:
            raise InputError(f"The page shows at most {MOST_ROWS} rows. Remove one first.")
        for spec in self.rows:
            self.sampler_for(spec)

    def sampler_for(self, spec: RowSpec) -> Sampler:
        """Return a row's sampler. The page's backbone goes only to those that need one."""
        sampler = SAMPLERS[spec.name]()
        shared: dict[str, Any] = {}
        if sampler.needs.backbone and sampler.accepts_backbone(self.backbone):
            shared["backbone"] = self.backbone
        return sampler.with_options({**shared, **spec.options}).asked(self.question)
