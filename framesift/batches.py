"""Batches that are made in a thread while the caller works on the one before."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice, takewhile
from typing import TypeVar

from .progress import WAIT_REPORT_SECONDS, reporting_to

Item = TypeVar("Item")


def batches_ahead(
    items: Generator[Item], size: int, while_waiting: Callable[[], None] = lambda: None
) -> Generator[list[Item]]:
    """Yield lists of up to `size` items. Closing this closes `items`, even in mid-batch.

    A large batch takes a minute to make, and `while_waiting` may raise to stop it.
    """
    closed = threading.Event()
    wanted = takewhile(lambda _: not closed.is_set(), items)

    def stop_if_closed(*_: object) -> None:
        if closed.is_set():
            raise CancelledError

    def make_batch() -> list[Item]:
        with reporting_to(stop_if_closed):  # one item may lie at the end of a long decode
            return list(islice(wanted, size))

    with closing(items), ThreadPoolExecutor(1) as pool:
        try:
            pending = pool.submit(make_batch)
            while True:
                while wait([pending], WAIT_REPORT_SECONDS).not_done:
                    while_waiting()
                if not (batch := pending.result()):
                    return
                pending = pool.submit(make_batch)
                yield batch
        finally:
            closed.set()
