"""A run's journal: its plan in run.json, and one record a line in results.jsonl."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_write
from ..fingerprint import fingerprint
from .processes import process_group

FORMAT_VERSION = 2
PLAN_NAME = "run.json"
RESULTS_NAME = "results.jsonl"
RANK_RESULTS_NAME = "results.{}.jsonl"  # a file each, as appends to one collide on a network disk

Record = dict[str, Any]

_appending = threading.Lock()  # jobs may end in several threads at once


@dataclass
class Run:
    """Stored records, and the plan that they share.

    Attributes:
        folder: Where its files are.
        plan: All that decides a record apart from its job, as JSON. Its "revisions" give the
            number of each algorithm by name.
        reports: The fingerprints of the reports that it has written, which it may replace.
    """

    folder: Path
    plan: Record
    reports: list[str | None]

    @classmethod
    def open(cls, folder: Path) -> "Run":
        """Read a run of any format version. Nothing is written.

        Raises:
            InputError: Its run.json is another program's, or a newer framesift's.
            OSError: There is no run.json.
        """
        path = folder / PLAN_NAME
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] == 1:
                stored = _from_version_1(stored, folder)
            version = stored.pop("version")
            stored["revisions"].keys()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not a framesift run's; choose another folder") from error
        if version != FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {version!r}; "
                f"this framesift reads versions 1 to {FORMAT_VERSION}"
            )
        reports = stored.pop("reports", [])
        return cls(folder, stored, reports)

    @classmethod
    def start(
        cls, folder: Path, plan: Record, *, reports: Sequence[str] = (), growing: Sequence[str] = ()
    ) -> "Run":
        """Begin a run, or resume one with the same plan. The caller holds the folder's lock.

        Args:
            folder: It is made if need be. A run there with no success yet gives way to this one.
            plan: See `Run`.
            reports: The names that `write_report` will be given.
            growing: The plan's tables that may gain entries. The run keeps those that it had.

        Raises:
            InputError: The folder holds a run with another plan, or a file that this one would
                overwrite and did not write.
        """
        process_group().on_main(lambda: cls._claim(folder, plan, reports, growing))
        return cls.open(folder)

    @classmethod
    def _claim(
        cls, folder: Path, plan: Record, reports: Sequence[str], growing: Sequence[str]
    ) -> None:
        run = cls(folder, plan, [])
        if os.path.lexists(folder / PLAN_NAME):
            earlier = cls.open(folder)
            if earlier.successes():
                # The two differ only where both have an entry, and with other values.
                run.plan = _with_entries_of(earlier.plan, plan, growing)
                check_same_plan(folder, _with_entries_of(plan, earlier.plan, growing), run.plan)
            run.reports = earlier.reports
        elif results := run._result_files():
            raise InputError(f"{results[0]} has no {PLAN_NAME} beside it; choose another folder")
        for name in reports:
            run._check_is_ours(name)
        folder.mkdir(parents=True, exist_ok=True)
        run._save_plan()

    def records(self) -> dict[str, Record]:
        """Return each job's latest record by its key. A success outranks a failure."""
        records: dict[str, Record] = {}
        for path in sorted(self._result_files(), key=lambda path: path.stat().st_mtime_ns):
            for record in _read_records(path):
                earlier = records.get(record["key"])
                if earlier is None or "error" in earlier or "error" not in record:
                    records[record["key"]] = record
        return records

    def successes(self) -> dict[str, Record]:
        """Return the records that have no "error", by key."""
        return {key: record for key, record in self.records().items() if "error" not in record}

    def append(self, record: Record) -> None:
        """Add a record to this process's file."""
        rank = process_group().rank
        name = RANK_RESULTS_NAME.format(rank) if rank else RESULTS_NAME
        with _appending, (self.folder / name).open("a+b") as results:
            results.seek(max(results.tell() - 1, 0))
            if results.read(1) not in (b"", b"\n"):  # a kill cut the last line short
                results.write(b"\n")
            results.write(json.dumps(record).encode() + b"\n")

    def merge(self, records: Sequence[Record]) -> None:
        """Leave one file: these records in order, then any others that an earlier run stored.

        A failure does not replace a success.
        """
        current = {record["key"]: record for record in records}
        for key, success in self.successes().items():
            if "error" in current.get(key, ()):
                current[key] = success
        others = [record for key, record in self.records().items() if key not in current]
        lines = [json.dumps(record) + "\n" for record in (*current.values(), *others)]
        with atomic_write(self.folder / RESULTS_NAME) as partial:
            partial.write_text("".join(lines), encoding="utf-8")
        for path in self._rank_files():
            path.unlink()

    @contextmanager
    def write_report(self, name: str) -> Iterator[Path]:
        """Give a path to write to, which then becomes the folder's file of this name.

        Raises:
            InputError: There is such a file, and it is not as this run left it.
        """
        self._check_is_ours(name)
        with atomic_write(self.folder / name) as partial:
            yield partial
            written = fingerprint(partial)
            if written not in self.reports:
                self.reports.append(written)
                self._save_plan()  # first, so that the old report and the new are both known

    def discard(self) -> None:
        """Remove the journal's own files, and their folder if it holds nothing else."""
        for path in (*self._result_files(), self.folder / PLAN_NAME):
            path.unlink()
        with suppress(OSError):
            self.folder.rmdir()

    def _check_is_ours(self, name: str) -> None:
        path = self.folder / name
        if os.path.lexists(path) and fingerprint(path) not in self.reports:
            raise InputError(
                f"{path} was not written by this run, or has been edited; "
                "move it, or choose another folder"
            )

    def _save_plan(self) -> None:
        stored = {"version": FORMAT_VERSION, **self.plan, "reports": self.reports}
        with atomic_write(self.folder / PLAN_NAME) as partial:
            partial.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")

    def _result_files(self) -> list[Path]:
        return [*self.folder.glob(RESULTS_NAME), *self._rank_files()]

    def _rank_files(self) -> list[Path]:
        """Return results.1.jsonl and so on, but not a user's results.1-backup.jsonl."""
        paths = self.folder.glob(RANK_RESULTS_NAME.format("*"))
        return sorted(path for path in paths if path.stem.partition(".")[2].isdecimal())


def check_same_plan(folder: Path, stored: Record, wanted: Record) -> None:
    """Refuse to add to a folder's work under another plan than the one that it stored.

    Raises:
        InputError: It names the algorithm that has been revised, or else the settings that differ.
    """
    for name, revision in wanted.get("revisions", {}).items():
        earlier = stored.get("revisions", {}).get(name, revision)
        if earlier != revision:
            raise InputError(
                f"{folder} holds a run of {name}'s revision {earlier}, whose results differ from "
                f"those of today's revision {revision}; delete the folder, or choose another"
            )
    changed = [name for name in wanted | stored if stored.get(name) != wanted.get(name)]
    if changed != ["revisions"]:  # other algorithms have other revisions, which is no news
        changed = [name for name in changed if name != "revisions"]
    if changed:
        raise InputError(
            f"{folder} holds a run with other {' and '.join(changed)} settings; "
            "repeat those to resume it, or delete the folder, or choose another"
        )


def _with_entries_of(other: Record, plan: Record, tables: Sequence[str]) -> Record:
    """Return a plan, with the entries that only the other has in these tables."""
    return plan | {name: other.get(name, {}) | plan[name] for name in tables}


def _read_records(path: Path) -> Iterator[Record]:
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            record = json.loads(line)
        except ValueError:  # a kill cut it short, and its job is done again
            continue
        if not isinstance(record, dict) or "key" not in record:
            raise InputError(f"{path}, line {number}: not a record of this run; move the file")
        yield record


def _from_version_1(stored: Record, folder: Path) -> Record:
    """Version 1 had no `max_k`, only first revisions, and no note of the reports that it wrote."""
    reports = map(fingerprint, (folder / "summary.md", folder / "recall.png"))
    return stored | {
        "version": 2,
        "revisions": {sampler["name"]: 1 for sampler in stored["samplers"].values()},
        "budgets": {name: {**budget, "max_k": None} for name, budget in stored["budgets"].items()},
        "reports": [report for report in reports if report],
    }
