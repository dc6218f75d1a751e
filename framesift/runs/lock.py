"""One command at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from .processes import process_group

LOCK_NAME = ".framesift.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder. The system frees the lock of one that is killed.

    Args:
        folder: It is made if need be. The main process holds its lock for the whole group.

    Raises:
        InputError: Another command is writing there.
    """
    from filelock import FileLock, Timeout  # it imports asyncio, which a quick command can spare

    lock = FileLock(folder / LOCK_NAME)

    def acquire() -> None:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"another framesift command is writing to {folder}; "
                "wait for it to end, or choose another folder"
            ) from None

    process_group().on_main(acquire)
    try:
        yield
    finally:
        if lock.is_locked:
            with suppress(OSError):  # Windows cannot remove an open file
                (folder / LOCK_NAME).unlink()  # safe while held: filelock spurns an unlinked file
            lock.release()
