"""Resumable work on many videos: one lock, one journal, and any number of processes.

    with locked(out):
        run = Run.start(out, plan)
        records = complete(jobs, run)

Under `accelerate launch`, every process makes the same three calls.
"""

from .jobs import VideoJob, complete
from .journal import Record, Run
from .lock import locked
from .processes import process_group

__all__ = ["Record", "Run", "VideoJob", "complete", "locked", "process_group"]
