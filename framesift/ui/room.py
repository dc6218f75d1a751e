"""The memory and disk that all visitors share. Work asks for its part before it starts."""

import ctypes
import platform
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from ..errors import FramesiftError
from . import storage
from .limits import MB, Limits

DISK_FULL = "The server's disk is full. Try again later, or with a smaller video."
M_ARENA_MAX = -8  # from malloc.h
SPARE_DISK_BYTES = 8 * MB  # for the thumbnails of videos that are already open


class NoRoomError(FramesiftError):
    """The server cannot take on this work now."""


class Holder:
    """Stands for whatever holds some memory. Its part is free again once nothing refers to it."""


class Room:
    """`evict` ends one visit whose visitor has gone, and says whether there was one."""

    def __init__(self, limits: Limits, evict: Callable[[], bool]) -> None:
        self.limits, self._evict = limits, evict
        self._held: WeakKeyDictionary[Holder, int] = WeakKeyDictionary()
        self._disk_bytes = 0  # as last measured, and all that has been asked for since
        self._lock = threading.RLock()

    @property
    def memory_bytes(self) -> int:
        with self._lock:
            return sum(self._held.values())

    def hold_memory(self, holder: Holder, size: int) -> None:
        """Make `size` bytes the holder's part, in place of what it had."""
        most = self.limits.memory_mb * MB
        with self._lock:
            while self.memory_bytes - self._held.get(holder, 0) + size > most:
                if size > most or not self._evict():
                    raise NoRoomError(
                        f"This would take the server over its limit of {self.limits.memory_mb:,} "
                        "MB of memory for videos. Try again later, or with a smaller video."
                    )
            self._held[holder] = size

    @contextmanager
    def using_memory(self, size: int) -> Iterator[None]:
        self.hold_memory(holder := Holder(), size)
        try:
            yield
        finally:
            self.hold_memory(holder, 0)

    def take_disk(self, size: int) -> None:
        """Make sure that `size` more bytes may be written. Measuring is slow, so it comes last."""
        with self._lock:
            while self._disk_shortage(size):
                self.measure_disk()
                if (shortage := self._disk_shortage(size)) and not self._evict():
                    raise NoRoomError(shortage)
            self._disk_bytes += size

    def measure_disk(self) -> None:
        self._disk_bytes = storage.bytes_used()

    def _disk_shortage(self, size: int) -> str:
        if self._disk_bytes + size > self.limits.disk_mb * MB:
            return (
                f"This would take the server over its limit of {self.limits.disk_mb:,} MB of "
                "disk. Try again later, or with a smaller video."
            )
        return DISK_FULL if size + SPARE_DISK_BYTES > shutil.disk_usage(storage.root()).free else ""


def limit_malloc_arenas() -> None:
    """Make threads share glibc's heaps. Call it before the threads start.

    Every job is a new thread, and glibc spreads threads over eight arenas a core. Each of those
    can keep 64 MB of freed memory at its top, which `malloc_trim` returns only for the first.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Give the system back the freed memory that glibc would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
