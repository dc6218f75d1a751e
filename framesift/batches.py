"""Work that other threads do ahead of the caller, who gets its results in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain, islice, repeat
from typing import TypeVar

from .progress import WAIT_REPORT_SECONDS, report, reporting_to

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_ahead(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    threads: int,
    ahead: int,
    while_waiting: Callable[[], None],
) -> Generator[Result]:
    """Yield the result of `work` on each item, in order. What it raises is raised in its turn.

    Closing this stops each call at its next report of progress, and waits for that.

    Args:
        work: What to do with one item.
        items: They are started in order, so each thread gets its own in order too.
        threads: How many calls may run at once.
        ahead: The most items that are started before the caller asks for them.
        while_waiting: Called several times a second during a wait. It may raise to stop the work.
    """
    closed = threading.Event()

    def stop_if_closed(*_: object) -> None:
        if closed.is_set():
            raise CancelledError

    def work_until_closed(item: Item) -> Result:
        stop_if_closed()
        with reporting_to(stop_if_closed):
            return work(item)

    with ThreadPoolExecutor(threads, "framesift") as pool:
        try:
            futures = (pool.submit(work_until_closed, item) for item in items)
            pending = deque(islice(futures, ahead))
            while pending:
                result = wait_for(pending.popleft(), while_waiting)
                pending.extend(islice(futures, 1))
                yield result
        finally:
            closed.set()


def wait_for(future: Future[Result], while_waiting: Callable[[], None]) -> Result:
    """Return a future's result, calling `while_waiting` several times a second until then."""
    while wait([future], WAIT_REPORT_SECONDS).not_done:
        while_waiting()
    return future.result()


def batches_ahead(
    items: Generator[Item], size: int, while_waiting: Callable[[], None] = lambda: None
) -> Generator[list[Item]]:
    """Yield lists of up to `size` items. Closing this closes `items`, even in mid-batch.

    A large batch takes a minute to make, and `while_waiting` may raise to stop it.
    """

    def make_batch(_: None) -> list[Item]:
        batch = []
        for item in islice(items, size):
            batch.append(item)
            report("Batching", len(batch), size)
        return batch

    batches = map_ahead(make_batch, repeat(None), threads=1, ahead=1, while_waiting=while_waiting)
    with closing(items), closing(batches):
        yield from iter(batches.__next__, [])


def lazy_batches(items: Iterable[Item], size: int) -> Iterator[Iterator[Item]]:
    """Yield runs of up to `size` items, holding none. Use each up before asking for the next."""
    remaining = iter(items)
    for first in remaining:
        yield chain([first], islice(remaining, size - 1))
