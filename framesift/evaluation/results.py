"""A run's folder: its settings in run.json, and one line a video in results.jsonl."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import replacing

FORMAT_VERSION = 2
PLAN_NAME, RESULTS_NAME = "run.json", "results.jsonl"
WORKER_NAME = "results.{}.jsonl"  # a file each, since appends to one collide on a network disk

Record = dict[str, Any]


def fingerprint(facts: object) -> str:
    """Return a record's key."""
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Run:
    """Stored results, and the settings that they share."""

    folder: Path
    plan: Record

    @classmethod
    def open(cls, folder: Path) -> "Run":
        plan = json.loads((folder / PLAN_NAME).read_bytes())
        if plan.get("version") == 1:
            plan = _from_version_1(plan)
        if plan.get("version") != FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {plan.get('version')!r}; "
                f"this framesift reads versions 1 to {FORMAT_VERSION}"
            )
        return cls(folder, plan)

    @classmethod
    def start(cls, folder: Path, plan: Record) -> "Run":
        """Begin a run, or resume one with the same plan. One with no success is replaced."""
        wanted = {"version": FORMAT_VERSION, **plan}
        files = _result_files(folder)  # first, as another process may be starting the same run
        if files and not (folder / PLAN_NAME).exists():
            raise InputError(f"{files[0]} has no {PLAN_NAME} beside it; choose another folder")
        if not files or not cls.open(folder).successes():
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / PLAN_NAME) as partial:
                partial.write_text(json.dumps(wanted, indent=2) + "\n", encoding="utf-8")
        run = cls.open(folder)
        for name, revision in run.plan["revisions"].items():
            if wanted["revisions"].get(name, revision) != revision:
                raise InputError(
                    f"{folder} holds a run of {name}'s revision {revision}, which picks other "
                    f"frames than today's {wanted['revisions'][name]}; choose another folder"
                )
        if changed := [n for n in wanted | run.plan if run.plan.get(n) != wanted.get(n)]:
            raise InputError(
                f"{folder} holds a run with other {' and '.join(changed)} settings; repeat those "
                f"in its {PLAN_NAME} to resume it, or delete the folder, or choose another"
            )
        return run

    def records(self) -> dict[str, Record]:
        """Return each item's record by its key. A success outranks a failure."""
        records: dict[str, Record] = {}
        for path in _result_files(self.folder):
            for line in path.read_bytes().splitlines():
                try:
                    record = json.loads(line)
                except ValueError:  # a kill cut it short, and its video is run again
                    continue
                if record["key"] not in records or "error" in records[record["key"]]:
                    records[record["key"]] = record
        return records

    def successes(self) -> dict[str, Record]:
        return {key: record for key, record in self.records().items() if "error" not in record}

    def append(self, record: Record, worker: int = 0) -> None:
        name = WORKER_NAME.format(worker) if worker else RESULTS_NAME
        with (self.folder / name).open("a+b") as results:
            results.seek(max(results.tell() - 1, 0))
            is_mid_line = results.read(1) not in (b"", b"\n")
            results.write(b"\n" * is_mid_line + json.dumps(record).encode() + b"\n")

    def merge(self, records: Sequence[Record]) -> None:
        """Leave one file: these records in order, then any others that a longer run stored."""
        first = {record["key"]: record for record in records}
        others = [record for key, record in self.records().items() if key not in first]
        with replacing(self.folder / RESULTS_NAME) as partial:
            partial.write_text("".join(json.dumps(r) + "\n" for r in [*first.values(), *others]))
        for path in _worker_files(self.folder):
            path.unlink()


def _from_version_1(plan: Record) -> Record:
    """Version 1 had no budgets of `max_k`, and only the first revision of every sampler."""
    return plan | {
        "version": 2,
        "revisions": {sampler["name"]: 1 for sampler in plan["samplers"].values()},
        "budgets": {name: {**budget, "max_k": None} for name, budget in plan["budgets"].items()},
    }


def _result_files(folder: Path) -> list[Path]:
    return [*folder.glob(RESULTS_NAME), *_worker_files(folder)]


def _worker_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(WORKER_NAME.format("[0-9]*")))
