"""The memory and disk that all visitors share. Work reserves its part before it starts."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from ...errors import FramesiftError
from . import storage
from .limits import MB, ServerLimits

DISK_FULL = "The server's disk is full. Try again later, or with a smaller video."
SPARE_DISK_BYTES = 8 * MB  # for the thumbnails of videos that are already open


class OverCapacityError(FramesiftError):
    """The server cannot take on this work now."""


class MemoryUser(Protocol):
    """Something that keeps memory between jobs, as an open video does."""

    @property
    def kept_bytes(self) -> int: ...


class ResourcePool:
    """Holds the server to its limits of memory and disk.

    The memory in use is what open videos keep, which they measure, and what running work has
    reserved, by the estimates in `costs`.

    Args:
        limits: The operator's limits.
        evict: Ends one session whose visitor has gone, and says whether there was one.
    """

    def __init__(self, limits: ServerLimits, evict: Callable[[], bool]) -> None:
        self.limits = limits
        self._evict = evict
        self._users: set[MemoryUser] = set()
        self._reserved_bytes = 0
        self._disk_bytes = 0  # as last measured, and all that has been reserved since
        self._lock = threading.RLock()

    @property
    def memory_bytes(self) -> int:
        """The memory in use."""
        with self._lock:
            return self._reserved_bytes + sum(user.kept_bytes for user in self._users)

    def track(self, user: MemoryUser) -> None:
        """Count whatever memory `user` keeps, until `untrack`."""
        with self._lock:
            self._users.add(user)

    def untrack(self, user: MemoryUser) -> None:
        with self._lock:
            self._users.discard(user)

    def require_memory(self, size: int = 0) -> None:
        """Evict sessions until `size` more bytes fit.

        Raises:
            OverCapacityError: They do not fit, and nobody else has gone.
        """
        limit = self.limits.memory_mb * MB
        with self._lock:
            while self.memory_bytes + size > limit:
                if size > limit or not self._evict():
                    raise OverCapacityError(_over(self.limits.memory_mb, "memory for videos"))

    @contextmanager
    def reserving_memory(self, size: int) -> Iterator[None]:
        """Count `size` bytes as in use inside the block. Raises as `require_memory` does."""
        with self._lock:
            self.require_memory(size)
            self._reserved_bytes += size
        try:
            yield
        finally:
            with self._lock:
                self._reserved_bytes -= size

    def reserve_disk(self, size: int) -> None:
        """Evict sessions until `size` more bytes may be written.

        Raises:
            OverCapacityError: They are over the limit, or the disk itself is full.
        """
        with self._lock:
            while self._disk_shortage(size):
                self.measure_disk()  # slow, so only once the running count says no
                shortage = self._disk_shortage(size)
                if shortage and not self._evict():
                    raise OverCapacityError(shortage)
            self._disk_bytes += size

    def measure_disk(self) -> None:
        """Replace the running count by what is really on disk."""
        self._disk_bytes = storage.bytes_used()

    def _disk_shortage(self, size: int) -> str | None:
        if self._disk_bytes + size > self.limits.disk_mb * MB:
            return _over(self.limits.disk_mb, "disk")
        if size + SPARE_DISK_BYTES > shutil.disk_usage(storage.root()).free:
            return DISK_FULL
        return None


def _over(limit_mb: int, resource: str) -> str:
    return (
        f"This would take the server over its limit of {limit_mb:,} MB of {resource}. "
        "Try again later, or with a smaller video."
    )
