"""Work in the background that shows its progress and can be stopped."""

import errno
import logging
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ...errors import FramesiftError, InputError, VideoError
from ...progress import WAIT_REPORT_SECONDS, report, reporting_to
from .pool import DISK_FULL
from .rates import Countdown

Result = TypeVar("Result")

logger = logging.getLogger(__name__)
current_job: ContextVar["BackgroundJob[Any] | None"] = ContextVar("job", default=None)
_unended: set["BackgroundJob[Any]"] = set()


class Stopped(BaseException):
    """Unwinds a stopped job. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass(frozen=True)
class JobProgress:
    """How far a job's present stage has come."""

    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    seconds_left: float | None = None


class BackgroundJob(Generic[Result]):
    """Runs `work` in a thread. Stopping takes effect when the work next reports progress.

    Attributes:
        result: What the work returned, once it is done.
        error: Why it failed, in words that a visitor may see.
        is_worth_retrying: False if it failed for a cause that will not pass.
        progress: The work's latest report.
    """

    def __init__(self, work: Callable[[], Result]) -> None:
        self.result: Result | None = None
        self.error = ""
        self.is_worth_retrying = True
        self.progress = JobProgress()
        self._countdown: Countdown | None = None
        self._stopped = False
        self._ended = threading.Event()
        _unended.add(self)
        # ZeroGPU finds the visitor whose quota to charge in the context of their request.
        context = copy_context()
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
        """Ask the work to end, unless it has."""
        self._stopped = self._stopped or not self._ended.is_set()

    def follow(self, until: threading.Event | None = None) -> None:
        """Wait inside another job for this one to end, or for `until`, passing its progress on."""
        while not self._ended.wait(WAIT_REPORT_SECONDS) and not self._stopped:
            if until and until.is_set():
                return
            report(self.progress.stage, self.progress.done, self.progress.total)

    def _run(self, work: Callable[[], Result]) -> None:
        current_job.set(self)
        try:
            with reporting_to(self._on_progress):
                self.result = work()
        except Stopped:
            self._stopped = True
        except Exception as error:
            self.is_worth_retrying = not isinstance(error, VideoError | InputError)
            self.error = error_message(error)
        finally:
            _unended.discard(self)
            self._ended.set()

    def _on_progress(self, stage: str, done: int, total: int | None) -> None:
        if self._stopped:
            raise Stopped
        if not done:
            self._countdown = None
        elif self._countdown is None or stage != self.progress.stage:
            self._countdown = Countdown(done)
        seconds_left = self._countdown.seconds_left(done, total) if self._countdown else None
        self.progress = JobProgress(stage, done, total, seconds_left)


def stop_all(*, patience_seconds: float) -> None:
    """Stop every job and let it unwind. A thread that is inside torch at exit can abort Python."""
    deadline = time.monotonic() + patience_seconds
    jobs = list(_unended)
    for job in jobs:
        job.stop()
    while _unended.intersection(jobs) and time.monotonic() < deadline:
        time.sleep(WAIT_REPORT_SECONDS)


def announce(stage: str) -> None:
    """Name a stage that has no steps to count. A stopped job ends here."""
    report(stage, 0, None)


def end_if_stopped() -> None:
    """Inside a job, end it here if it has been stopped, before it changes what others read."""
    job = current_job.get()
    if job and job.state == "stopped":
        raise Stopped


def error_message(error: Exception) -> str:
    """Return a failure in words that a visitor may see, which name no path on this machine.

    A failure that framesift does not expect is logged, and only its type is shown.
    """
    if isinstance(error, FramesiftError) and str(error):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be read or written: {error.strerror}."
    logger.error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The server's log has the details."
