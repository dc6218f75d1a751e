"""Waiting for a call that cannot be interrupted, in a way that can."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from .progress import WAIT_REPORT_SECONDS, report

Result = TypeVar("Result")


def run_stoppably(
    call: Callable[[], Result],
    stage: str,
    *,
    timeout_seconds: float = math.inf,
    daemon: bool = False,
) -> Result:
    """Run a call in another thread, reporting meanwhile so that a listener can end the wait.

    A call that is no longer waited for runs on to its end, and its result is dropped.

    Args:
        call: What to run. Its result is returned, and what it raises is raised here.
        stage: The name under which the wait is reported.
        timeout_seconds: How long to wait.
        daemon: Whether Python may exit without waiting for the call. That suits one that waits on
            the network, but aborts the process if the call is in C++ code such as OpenCV's.

    Raises:
        TimeoutError: The call took longer than that.
    """
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    report(stage, 0, None)
    deadline = time.monotonic() + timeout_seconds
    threading.Thread(target=run, name="framesift-call", daemon=daemon).start()
    while not wait([outcome], WAIT_REPORT_SECONDS).done:
        report(stage, 0, None)
        if time.monotonic() > deadline:
            raise TimeoutError
    return outcome.result()
