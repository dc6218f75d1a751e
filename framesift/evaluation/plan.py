"""What an evaluation runs on every video."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ..backbones import HSV, model_of
from ..selection import Budget
from ..selectors import LFS, Sampler
from .examiner import Examiner
from .results import Record


@dataclass(frozen=True)
class Plan:
    """`distortion` names the backbone to measure that in. Only an `examiner` asks questions."""

    samplers: Sequence[Sampler]
    budgets: Sequence[Budget]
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
            "budgets": {str(budget): asdict(budget) for budget in self.budgets},
            "distortion": self.distortion,
            "weights": {name: model_of(name) for name in self.networks} | checkpoints,
            **(self.examiner.settings if self.examiner else {}),
        }


def label(sampler: Sampler) -> str:
    """Name a sampler as `framesift evaluate --sampler` does: infoshot:backbone=hsv,alpha=0.3."""
    options = ",".join(f"{name}={value}" for name, value in sampler.changed_settings.items())
    return f"{sampler.name}:{options}" if options else sampler.name
