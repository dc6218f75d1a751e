"""What a visitor has chosen, and the samplers that it amounts to."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..backbones import BACKBONES
from ..selection import Budget
from ..selectors import SAMPLERS, Sampler

FIRST_SAMPLERS = "sift", "infoshot", "uniform"
FIRST_BUDGET = Budget(k=6)
FIRST_QUESTION = "What happens in this video?"
MOST_FRAMES = 256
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
class Settings:
    backbone: str
    budget: Budget = FIRST_BUDGET
    question: str = FIRST_QUESTION
    rows: tuple[RowSpec, ...] = field(default_factory=lambda: tuple(map(RowSpec, FIRST_SAMPLERS)))

    def __post_init__(self) -> None:
        require_listed("backbone", self.backbone, BACKBONES)
        if len(self.rows) > MOST_ROWS:
            raise ValueError(f"The page shows at most {MOST_ROWS} rows. Remove one first.")
        for spec in self.rows:
            self.sampler_for(spec)

    def sampler_for(self, spec: RowSpec) -> Sampler:
        """The page's backbone and question go only to samplers that cannot do without one."""
        sampler = SAMPLERS[spec.name]()
        shared: dict[str, Any] = {}
        if sampler.backbone_name and sampler.accepts_backbone(self.backbone):
            shared["backbone"] = self.backbone
        if sampler.backbone_name and "query" in sampler.settings:
            shared["query"] = self.question.strip() or FIRST_QUESTION
        return sampler.with_options({**shared, **spec.options})


def require_listed(name: str, value: object, listed: Mapping[str, object]) -> None:
    """The library loads any model that it is given the name of. The page must not."""
    if not isinstance(value, str) or value not in listed:
        raise ValueError(f"{name} must be one of {', '.join(listed)}; got {value!r}")


def require_showable(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise ValueError(
            f"That is {frames:,} frames, and the page picks at most {MOST_FRAMES}. "
            "Lower the number, or use the framesift command."
        )
