"""Work in the background that shows its progress and can be stopped."""

import contextvars
import errno
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ..errors import FramesiftError, InputError, VideoError
from ..progress import WAIT_REPORT_SECONDS, report, reporting_to
from .room import DISK_FULL

Result = TypeVar("Result")

SETTLING_SECONDS = 0.7  # a rate measured over less than this gives a wild estimate

logger = logging.getLogger(__name__)
current_job: contextvars.ContextVar["Job[Any] | None"] = contextvars.ContextVar("job", default=None)
_unended: set["Job[Any]"] = set()


class Stopped(BaseException):
    """Unwinds a stopped job. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass(frozen=True)
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    seconds_left: float | None = None


class Job(Generic[Result]):
    """Runs `work` in a thread. Stopping takes effect when the work next reports progress."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.result: Result | None = None
        self.error = ""
        self.is_worth_retrying = True
        self.progress = Progress()
        self._first_step: tuple[float, int] | None = None
        self._stopped = False
        self._ended = threading.Event()
        _unended.add(self)
        # ZeroGPU finds the visitor whose quota to charge in the context of their request.
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._run, work), daemon=True).start()

    @property
    def state(self) -> Literal["running", "done", "failed", "stopped"]:
        if self._stopped:
            return "stopped"
        if not self._ended.is_set():
            return "running"
        return "failed" if self.error else "done"

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    def stop(self) -> None:
        self._stopped = self._stopped or not self._ended.is_set()

    def follow(self) -> None:
        """Wait inside another job for this one to end, passing its progress on."""
        while not self._ended.wait(WAIT_REPORT_SECONDS) and not self._stopped:
            report(self.progress.stage, self.progress.done, self.progress.total)

    def _run(self, work: Callable[[], Result]) -> None:
        current_job.set(self)
        try:
            with reporting_to(self._hear):
                self.result = work()
        except Stopped:
            self._stopped = True
        except Exception as error:
            self.is_worth_retrying = not isinstance(error, VideoError | InputError)
            self.error = explain(error)
        finally:
            _unended.discard(self)
            self._ended.set()

    def _hear(self, stage: str, done: int, total: int | None) -> None:
        if self._stopped:
            raise Stopped
        now, seconds_left = time.monotonic(), None
        if stage != self.progress.stage or not done or self._first_step is None:
            self._first_step = (now, done) if done else None  # the first step includes set-up
        elif total:
            seconds, steps = now - self._first_step[0], done - self._first_step[1]
            if seconds > SETTLING_SECONDS and steps > 0:
                seconds_left = max(total - done, 0) * seconds / steps
        self.progress = Progress(stage, done, total, seconds_left)


def stop_all(*, patience_seconds: float) -> None:
    """Stop every job and let it unwind. A thread that is inside torch at exit can abort Python."""
    deadline, jobs = time.monotonic() + patience_seconds, list(_unended)
    for job in jobs:
        job.stop()
    while _unended.intersection(jobs) and time.monotonic() < deadline:
        time.sleep(WAIT_REPORT_SECONDS)


def announce(stage: str) -> None:
    """Name a stage that has no steps to count. A stopped job ends here."""
    report(stage, 0, None)


def wait_for(event: threading.Event, stage: str) -> None:
    """Wait inside a job, while staying stoppable."""
    while not event.wait(WAIT_REPORT_SECONDS):
        announce(stage)


def explain(error: Exception) -> str:
    """Return a failure in words that a visitor may see, which name no path on this machine."""
    if isinstance(error, FramesiftError) and str(error):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be read or written: {error.strerror}."
    logger.error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The server's log has the details."
