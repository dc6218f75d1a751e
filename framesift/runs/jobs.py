"""Doing the jobs that a journal lacks, shared among the processes and their cores."""

import hashlib
import json
import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from ..batches import map_ahead
from ..cores import usable_cores, using_cores
from ..fingerprint import fingerprint
from .journal import Record, Run
from .processes import ProcessGroup, process_group

LARGEST_SHORT_VIDEO_BYTES = 32 * 2**20  # a larger one has pieces enough for every core
FEWEST_CORES_A_JOB = 2  # so that the last job to end does not crawl
JOBS_AHEAD_PER_THREAD = 4  # records are given in order, so some wait for a longer job

Placed = tuple[int, "VideoJob"]  # a job with its place among all


@dataclass(frozen=True, kw_only=True)
class VideoJob:
    """The work on one video. It is done again when its facts, inputs or outputs have changed.

    Attributes:
        facts: JSON that tells it from the run's other jobs, with all that decides its record
            apart from the run's plan and the content of its inputs.
        work: Returns its record, as JSON. A record with an "error" is tried again on a rerun.
        inputs: The files that it reads. Tasks with the same inputs go to the same process.
        outputs: Given a successful record, returns the files that the work wrote.
        amend: Given its stored record, returns that with anything that it lacks, or an "error".
        may_share_cores: Whether it may run in a thread beside other jobs, if its inputs are small.
            One that runs a network has no need to.
        is_timed: It times itself, so nothing runs beside it.
    """

    facts: object
    work: Callable[[], Record]
    inputs: tuple[Path, ...] = ()
    outputs: Callable[[Record], Iterable[Path]] = lambda record: ()
    amend: Callable[[Record], Record] = lambda record: record
    may_share_cores: bool = False
    is_timed: bool = False


def complete(
    jobs: Sequence[VideoJob],
    run: Run | None,
    on_record: Callable[[Record, int], object] | None = None,
) -> list[Record]:
    """Do this process's share of the jobs, but for those that the run has done.

    Args:
        jobs: The same in every process.
        run: Where each record is stored as soon as it is made. With None, nothing is.
        on_record: Called in this thread with each of this process's records, and how many it will
            have. They come in order, but for those of timed jobs, which may come first.

    Returns:
        The records of all the processes, in the order of `jobs`.
    """
    group = process_group()
    done = run.successes() if run else {}
    share = _share_of(jobs, group)
    records: dict[int, Record] = {}

    def do(job: VideoJob) -> Record:
        return _resume(job, run, done) if run else job.work()

    cores = usable_cores() if group.size == 1 else 1  # a launcher has spread the work already
    with closing(_do_all(list(share.items()), do, cores)) as results:
        for place, record in results:
            records[place] = record
            if on_record:
                on_record(record, len(share))

    records = dict(group.gather(list(records.items())))
    in_order = [records[place] for place in range(len(jobs))]
    if run and group.is_main:
        run.merge(in_order)
    return in_order


def _do_all(
    jobs: list[Placed], do: Callable[[VideoJob], Record], cores: int
) -> Generator[tuple[int, Record]]:
    """Yield each job's place and record. Short videos that follow each other go side by side."""
    if any(job.may_share_cores for _, job in jobs):
        # Among the others, each timed job would leave cores idle while those before it end.
        jobs = sorted(jobs, key=lambda placed: not placed[1].is_timed)
    for are_short, stretch in groupby(jobs, lambda placed: _suits_a_thread(placed[1])):
        by_video = [list(same) for _, same in groupby(stretch, lambda placed: placed[1].inputs)]
        threads = min(cores, len(by_video)) if are_short else 1
        if threads == 1:
            yield from ((place, do(job)) for same in by_video for place, job in same)
            continue
        cores_each = max(FEWEST_CORES_A_JOB, math.ceil(cores / threads))
        results = map_ahead(
            partial(_do_in_turn, do=do, cores=cores_each),
            by_video,
            threads=threads,
            ahead=JOBS_AHEAD_PER_THREAD * threads,
            while_waiting=lambda: None,
        )
        with closing(results):
            for records in results:
                yield from records


def _do_in_turn(
    jobs: list[Placed], do: Callable[[VideoJob], Record], cores: int
) -> list[tuple[int, Record]]:
    with using_cores(cores):
        return [(place, do(job)) for place, job in jobs]


def _suits_a_thread(job: VideoJob) -> bool:
    if job.is_timed or not job.may_share_cores:
        return False
    try:
        return sum(path.stat().st_size for path in job.inputs) <= LARGEST_SHORT_VIDEO_BYTES
    except OSError:  # the job itself will say why
        return True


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
        record = {"key": key, **job.amend(stored)}
        if record == stored:
            return stored
    else:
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
