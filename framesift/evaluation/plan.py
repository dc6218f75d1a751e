"""What an evaluation runs on every video."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ..backbones import HSV, model_of
from ..errors import InputError
from ..selection import Budget
from ..selectors import LFS, Sampler
from .examiner import Examiner
from .items import Item
from .results import Record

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
    """`distortion` names the backbone to measure that in. Only an `examiner` asks questions."""

    samplers: Sequence[Sampler]
    budgets: Sequence[Budget | PerThing]
    distortion: str | None = None
    examiner: Examiner | None = None

    @property
    def networks(self) -> list[str]:
        names = [*(sampler.network_name for sampler in self.samplers), self.distortion]
        return [name for name in dict.fromkeys(names) if name and name != HSV]

    def to_dict(self) -> Record:
        checkpoints = {  # by content, since training writes each epoch to the same path
            label(s): hashlib.sha256(s.file.read_bytes()).hexdigest()
            for s in self.samplers
            if isinstance(s, LFS)
        }
        return {
            "samplers": {label(s): {"name": s.name, **s.settings} for s in self.samplers},
            "revisions": {sampler.name: sampler.revision for sampler in self.samplers},
            "budgets": {str(budget): asdict(budget) for budget in self.budgets},
            "distortion": self.distortion,
            "weights": {name: model_of(name) for name in self.networks} | checkpoints,
            **(self.examiner.settings if self.examiner else {}),
        }


def label(sampler: Sampler) -> str:
    """Name a sampler as `framesift evaluate --sampler` does: infoshot:backbone=hsv,alpha=0.3."""
    options = ",".join(f"{name}={value}" for name, value in sampler.changed_settings.items())
    return f"{sampler.name}:{options}" if options else sampler.name
