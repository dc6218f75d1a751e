"""Sharing videos among the processes of `accelerate launch`, and resuming after a kill."""

import atexit
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path

from .results import Record, Run

LONGEST_WAIT = timedelta(days=7)  # for the slowest process; the launcher notices a dead one


@dataclass(frozen=True)
class Job:
    """Work on one video. The key changes whenever its record would."""

    key: str
    video: Path
    work: Callable[[], Record]


@dataclass(frozen=True)
class Team:
    """This process's place among those that share the work."""

    index: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        return self.index == 0

    def share(self, jobs: Sequence[Job]) -> list[Job]:
        """Deal out the videos in turn. One video's jobs stay together."""
        videos = list(dict.fromkeys(job.video for job in jobs))
        mine = set(videos[self.index :: self.size])
        return [job for job in jobs if job.video in mine]

    def gather(self, records: list[Record]) -> list[Record]:
        """Wait for the others, and return everyone's records."""
        if self.size == 1:
            return records
        from accelerate.utils import gather_object

        return list(gather_object(records))


@cache
def join_team() -> Team:
    """Return this process's place. Call it before any network is loaded."""
    if int(os.environ.get("WORLD_SIZE") or 1) == 1 or "LOCAL_RANK" not in os.environ:
        return Team()
    _keep_one_gpu(int(os.environ["LOCAL_RANK"]))
    from accelerate import PartialState

    state = PartialState(cpu=True, timeout=LONGEST_WAIT)  # only records pass between processes
    atexit.register(state.destroy_process_group)
    return Team(state.process_index, state.num_processes)


def _keep_one_gpu(local_rank: int) -> None:
    """Hide the other GPUs. Choosing one with `set_device` would hold for this thread alone."""
    import torch

    if count := torch.cuda.device_count():
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        names = visible.split(",") if visible else [str(number) for number in range(count)]
        os.environ["CUDA_VISIBLE_DEVICES"] = names[local_rank % count]


def complete(
    jobs: Sequence[Job], run: Run | None, on_record: Callable[[Record, int], object] | None = None
) -> list[Record]:
    """Do this process's jobs that `run` lacks, and return all processes' records in job order.

    `on_record` is given each of this process's records, and how many it will have.
    """
    team = join_team()
    done = run.successes() if run else {}
    mine = team.share(jobs)
    for job in mine:
        if job.key not in done:
            done[job.key] = {"key": job.key, **job.work()}
            if run:
                run.append(done[job.key], team.index)
        if on_record:
            on_record(done[job.key], len(mine))
    done = {record["key"]: record for record in team.gather([done[job.key] for job in mine])}
    records = [done[job.key] for job in jobs]
    if run and team.is_first:
        run.merge(records)
    return records
