"""Noting the features that a sampler asks for, so that it is charged for those and no others."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np

from ...video import Indices


@dataclass
class Bill:
    """What one thread has asked of networks.

    Attributes:
        frames: By network, the distinct frames, whether or not they had been embedded before.
        waited_seconds: The time that it took to get them, which depends on what others did.
    """

    frames: dict[str, Indices] = field(default_factory=dict)
    waited_seconds: float = 0.0


_bill: ContextVar[Bill | None] = ContextVar("bill", default=None)


@contextmanager
def billing() -> Iterator[Bill]:
    """Give the bill for what this thread asks for inside the block."""
    bill = Bill()
    token = _bill.set(bill)
    try:
        yield bill
    finally:
        _bill.reset(token)


def charge(network: str, frames: Indices, waited_seconds: float) -> None:
    """Add to this thread's bill, if it has one."""
    bill = _bill.get()
    if bill is not None:
        bill.frames[network] = np.union1d(bill.frames.get(network, frames), frames)
        bill.waited_seconds += waited_seconds
