"""How many processor cores a piece of work may use."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# A container sees all of its host's cores. Its share is here: "200000 100000" is two.
CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")

_share: ContextVar[int | None] = ContextVar("share", default=None)


def usable_cores() -> int:
    """Return the cores that this process may use, or this thread's share of them."""
    return _share.get() or min(_visible_cores(), _quota() or _visible_cores())


@contextmanager
def using_cores(count: int) -> Iterator[None]:
    """Spread what this thread starts inside the block over this many cores."""
    token = _share.set(count)
    try:
        yield
    finally:
        _share.reset(token)


def _visible_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # only Linux has it
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _quota() -> int | None:
    try:
        allowed, period = CONTAINER_QUOTA.read_text().split()
        return math.ceil(int(allowed) / int(period))
    except (OSError, ValueError):  # there is no such file, or it says "max"
        return None
