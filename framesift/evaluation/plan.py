"""What an evaluation runs on every video."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..backbones import HSV
from ..budget import Budget
from ..errors import InputError
from ..runs import Record
from ..runs.plans import backbone_identity, selection_plan
from ..selectors import Sampler
from .items import Item
from .qa import QAModels

MOST_PER_THING = 100_000


@dataclass(frozen=True)
class PerThing:
    """A budget that follows the data: `per_thing` frames for each different thing in a video."""

    per_thing: float

    def __post_init__(self) -> None:
        if not 0 < self.per_thing <= MOST_PER_THING:
            raise InputError(
                f"per-thing must be above 0, up to {MOST_PER_THING:,}; got {self.per_thing!r}"
            )

    def __str__(self) -> str:
        return f"{self.per_thing:g} a thing"

    def for_item(self, item: Item) -> Budget:
        """Round up: 1.5 x 7 things is 11 frames, but 1.1 x 50 is 55 and not 55.00000000000001."""
        return Budget(k=max(1, math.ceil(round(self.per_thing * item.thing_count, 6))))


@dataclass(frozen=True)
class Plan:
    """Every sampler is run at every budget.

    Attributes:
        distortion: The backbone in which to measure distortion. With None, it is not measured.
        qa: The models that answer the data's questions. With None, none is asked.
        baseline: The label of the sampler that differences are taken against, if it is run.
    """

    samplers: Sequence[Sampler]
    budgets: Sequence[Budget | PerThing]
    distortion: str | None = None
    qa: QAModels | None = None
    baseline: str = "uniform"

    @property
    def networks(self) -> list[str]:
        """The backbones that need a neural network."""
        names = [*(sampler.needs.network for sampler in self.samplers), self.distortion]
        return [name for name in dict.fromkeys(names) if name and name != HSV]

    @property
    def uses_scan(self) -> bool:
        return self.distortion == HSV or any(sampler.needs.scan for sampler in self.samplers)

    def to_dict(self) -> Record:
        """Return what run.json holds: all that decides a record, apart from its item."""
        plan = selection_plan(self.samplers, self.budgets)
        plan["distortion"] = self.distortion
        plan["weights"] |= {network: backbone_identity(network) for network in self.networks}
        if self.qa:
            plan |= self.qa.settings
        return plan
