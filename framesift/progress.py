"""Progress of long work, for whoever wants to show it or stop it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]
"""Called with a stage's name, the frames done, and their total if known. Raise to stop the work."""

WAIT_REPORT_SECONDS = 0.1

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Send the progress of all that this thread does inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: int, total: int | None) -> None:
    """Tell the listener, if there is one, how far a stage has come."""
    if listener := _listener.get():
        listener(stage, done, total)


@contextmanager
def holding(lock: threading.Lock, stage: str = "Waiting") -> Iterator[None]:
    """Take a lock, reporting while it is busy so that the wait can be stopped."""
    while not lock.acquire(timeout=WAIT_REPORT_SECONDS):
        report(stage, 0, None)
    try:
        yield
    finally:
        lock.release()
