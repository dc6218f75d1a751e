"""Batches that are made in a thread while the caller works on the one before."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batches_ahead(items: Generator[Item], size: int) -> Generator[list[Item]]:
    """Yield lists of up to `size` items. Closing this closes `items`."""
    with closing(items), ThreadPoolExecutor(1) as pool:
        pending = pool.submit(list, islice(items, size))
        while batch := pending.result():
            pending = pool.submit(list, islice(items, size))
            yield batch
