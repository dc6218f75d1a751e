"""Loading a network once, without holding up those that are loaded already."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

from .errors import ModelError
from .progress import holding

Loaded = TypeVar("Loaded")

_building = threading.Lock()


def turn_to_build() -> AbstractContextManager[None]:
    """Take the one turn at importing a model library or building a network. Download before it.

    Both alter torch's globals, such as its default dtype, so two at once would spoil each other.
    """
    return holding(_building, "Waiting for another network to load")


class LoadedOnce(Generic[Loaded]):
    """Networks by name, each loaded at its first use and kept. Safe to share among threads.

    Args:
        load: Returns the network of a name, or raises a ModelError.
    """

    def __init__(self, load: Callable[[str], Loaded]) -> None:
        self._load = load
        self._loaded: dict[str, Loaded] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._failures: dict[str, tuple[float, str]] = {}  # when, and why

    def get(self, name: str) -> Loaded:
        """Return a network. Those who ask while it loads share the outcome, good or bad.

        Raises:
            ModelError: It cannot be loaded. A later call tries again.
        """
        if name not in self._loaded:
            asked_at = time.perf_counter()
            with holding(self._locks.setdefault(name, threading.Lock()), f"Loading {name}"):
                if name not in self._loaded:
                    self._loaded[name] = self._try_to_load(name, asked_at)
        return self._loaded[name]

    def _try_to_load(self, name: str, asked_at: float) -> Loaded:
        if name in self._failures:
            failed_at, reason = self._failures[name]
            if failed_at > asked_at:
                raise ModelError(reason)
        try:
            return self._load(name)
        except ModelError as error:
            self._failures[name] = time.perf_counter(), str(error)
            raise
