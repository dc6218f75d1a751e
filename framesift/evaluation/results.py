"""A run's folder: its plan in run.json, and one line a video in results.jsonl."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..files import replacing
from ..selection import Budget
from ..selectors import Sampler

FORMAT_VERSION = 1
PLAN_NAME, RESULTS_NAME = "run.json", "results.jsonl"

Record = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """What to run on every video. `distortion` names the backbone to measure that in."""

    samplers: Sequence[Sampler]
    budgets: Sequence[Budget]
    distortion: str | None = None

    def to_dict(self) -> Record:
        return {
            "version": FORMAT_VERSION,
            "samplers": {label(s): {"name": s.name, **s.settings} for s in self.samplers},
            "budgets": {str(budget): asdict(budget) for budget in self.budgets},
            "distortion": self.distortion,
        }


def label(sampler: Sampler) -> str:
    """Name a sampler as `framesift evaluate --sampler` does: infoshot:backbone=hsv,alpha=0.3."""
    options = ",".join(f"{name}={value}" for name, value in sampler.changed_settings.items())
    return f"{sampler.name}:{options}" if options else sampler.name


@dataclass(frozen=True)
class Run:
    """An evaluation's stored results."""

    folder: Path
    plan: Record

    @classmethod
    def open(cls, folder: Path) -> "Run":
        plan = json.loads((folder / PLAN_NAME).read_bytes())
        if plan.get("version") != FORMAT_VERSION:
            raise ValueError(
                f"{folder} has format version {plan.get('version')!r}; "
                f"this framesift reads version {FORMAT_VERSION}"
            )
        return cls(folder, plan)

    @classmethod
    def start(cls, folder: Path, plan: Plan) -> "Run":
        """Begin a run, or resume one that has the same plan."""
        wanted = plan.to_dict()
        if not (folder / PLAN_NAME).exists():
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / PLAN_NAME) as partial:
                partial.write_text(json.dumps(wanted, indent=2) + "\n", encoding="utf-8")
        run = cls.open(folder)
        if changed := [name for name in wanted if run.plan[name] != wanted[name]]:
            raise ValueError(
                f"{folder} holds a run with other {' and '.join(changed)} settings; "
                "repeat those to resume it, or choose another folder"
            )
        return run

    def records(self) -> dict[str, Record]:
        """Return the latest record of each item, by its key."""
        path, records = self.folder / RESULTS_NAME, {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            try:
                record = json.loads(line)
            except ValueError:  # a kill cut it short, and its video is run again
                continue
            records[record["key"]] = record
        return records

    def append(self, record: Record) -> None:
        with (self.folder / RESULTS_NAME).open("a+b") as results:
            results.seek(max(results.tell() - 1, 0))
            is_mid_line = results.read(1) not in (b"", b"\n")
            results.write(b"\n" * is_mid_line + json.dumps(record).encode() + b"\n")
