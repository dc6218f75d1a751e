"""Doing the jobs that a journal lacks, shared among the processes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..fingerprint import fingerprint
from .journal import Record, Run
from .processes import ProcessGroup, process_group


@dataclass(frozen=True, kw_only=True)
class VideoJob:
    """The work on one video. It is done again when its facts, inputs or outputs have changed.

    Attributes:
        facts: JSON that tells it from the run's other jobs, with all that decides its record
            apart from the run's plan and the content of its inputs.
        work: Returns its record, as JSON. A record with an "error" is tried again on a rerun.
        inputs: The files that it reads. Tasks with the same inputs go to the same process.
        outputs: Given a successful record, returns the files that the work wrote.
    """

    facts: object
    work: Callable[[], Record]
    inputs: tuple[Path, ...] = ()
    outputs: Callable[[Record], Iterable[Path]] = lambda record: ()


def complete(
    jobs: Sequence[VideoJob],
    run: Run | None,
    on_record: Callable[[Record, int], object] | None = None,
) -> list[Record]:
    """Do this process's share of the jobs, but for those that the run has done.

    Args:
        jobs: The same in every process.
        run: Where each record is stored as soon as it is made. With None, nothing is.
        on_record: Called with each of this process's records, and how many it will have.

    Returns:
        The records of all the processes, in the order of `jobs`.
    """
    group = process_group()
    done = run.successes() if run else {}
    share = _share_of(jobs, group)
    records: dict[int, Record] = {}
    for place, job in share.items():
        records[place] = _resume(job, run, done) if run else job.work()
        if on_record:
            on_record(records[place], len(share))

    records = dict(group.gather(list(records.items())))
    in_order = [records[place] for place in range(len(jobs))]
    if run and group.is_main:
        run.merge(in_order)
    return in_order


def _share_of(jobs: Sequence[VideoJob], group: ProcessGroup) -> dict[int, VideoJob]:
    """Deal out the jobs in turn, and return this process's by their places among all.

    Between two processes, jobs on the videos a, a, b, c go to ranks 0, 0, 1, 0.
    """
    turns: dict[object, int] = {}
    share = {}
    for place, job in enumerate(jobs):
        turn = turns.setdefault(job.inputs or place, len(turns))
        if turn % group.size == group.rank:
            share[place] = job
    return share


def _resume(job: VideoJob, run: Run, done: dict[str, Record]) -> Record:
    """Return the job's stored record if it still holds, and otherwise work and store a new one."""
    identity = json.dumps([job.facts, _fingerprints(job.inputs)])
    key = hashlib.sha256(identity.encode()).hexdigest()[:16]
    stored = done.get(key)
    if stored and stored.get("outputs", []) == _fingerprints(job.outputs(stored)):
        return stored

    record = {"key": key, **job.work()}
    if "error" not in record:
        outputs = _fingerprints(job.outputs(record))
        if outputs:
            record["outputs"] = outputs
        done[key] = record
    run.append(record)
    return record


def _fingerprints(paths: Iterable[Path]) -> list[str | None]:
    return [fingerprint(path) for path in paths]
