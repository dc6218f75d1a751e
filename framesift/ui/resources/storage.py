"""Where visitors' files lie: one folder for the process, which goes when the process does."""

import atexit
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

PREFIX = "framesift-app-"
LOCK_NAME = "in-use"
FILE_CLOCK_LAG_SECONDS = 2  # a file's time may be this much coarser than the clock

_upload_starts: list[float] = []  # of those that are still arriving


@cache
def root() -> Path:
    """Make the folder, first deleting any that a killed process left behind."""
    for lock_path in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{LOCK_NAME}"):
        with suppress(OSError), FileLock(lock_path, blocking=False):
            shutil.rmtree(lock_path.parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    lock.acquire()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(lock.release)
    return folder


LONGEST_NAME_BYTES = 180  # disks allow 255, and files made from a video add to its name


def uploads() -> Path:
    """Return the folder in which uploads arrive, and wait to be linked into a session's own."""
    return root() / "uploads"


def is_inside(path: str, folder: Path) -> bool:
    """Judge a path that a visitor has sent. Resolving would let "http://a/../../tmp" pass."""
    return Path(path).is_relative_to(folder) and ".." not in Path(path).parts


def new_folder(parent: Path) -> Path:
    """Make a folder whose name cannot be guessed: anyone who knows a path can fetch it."""
    folder = parent / secrets.token_hex(16)
    folder.mkdir()
    return folder


def link(source: Path, target: Path) -> Path:
    """Give a file a second name, without a copy if the disk allows."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
    return target


def bytes_used() -> int:
    """Return the size of all the files, counting one with several names once."""
    return sum({status.st_ino: status.st_size for _, status in _entries(root())}.values())


@contextmanager
def receiving_upload() -> Iterator[None]:
    """Keep `delete_uploads` from the file that is written inside the block, however it pauses."""
    start = time.time() - FILE_CLOCK_LAG_SECONDS
    _upload_starts.append(start)
    try:
        yield
    finally:
        _upload_starts.remove(start)


def delete_uploads(*, older_than_seconds: float) -> None:
    """Delete the uploads that ended this long ago, whole or not.

    Gradio writes an upload as a loose file, and moves it into a folder when it is whole.
    """
    cutoff = time.time() - older_than_seconds
    loose_cutoff = min([cutoff, *_upload_starts])
    for path in uploads().glob("*"):
        with suppress(FileNotFoundError):
            changed_at = path.stat().st_mtime
            if path.is_dir() and changed_at < cutoff:
                shutil.rmtree(path, ignore_errors=True)
            elif changed_at < loose_cutoff:
                path.unlink()


def _entries(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Yield what a folder holds, deepest first, while other threads write and delete."""
    for parent, folders, files in os.walk(folder, topdown=False):
        for path in (Path(parent, name) for name in (*files, *folders)):
            with suppress(FileNotFoundError):
                yield path, path.stat()


def delete_folder(folder: Path) -> None:
    """Move it aside first, or a job that is still stopping could add a file and so keep it."""
    with suppress(OSError):
        folder = folder.rename(folder.with_name(f"{folder.name}.deleted"))
    shutil.rmtree(folder, ignore_errors=True)


def disk_name(name: str) -> str:
    """Return a name that any disk takes, and that is as near to a visitor's own as can be."""
    safe = re.sub(r"[/\\:\x00-\x1f]", "_", name).encode()
    return safe[-LONGEST_NAME_BYTES:].decode(errors="ignore").lstrip(".") or "video"
