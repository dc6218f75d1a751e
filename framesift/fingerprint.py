"""The one test of whether a file is still the same file."""

import hashlib
import os
from pathlib import Path

BLOCKS = 64
BLOCK_BYTES = 64 * 1024
MOST_BYTES_READ = BLOCKS * BLOCK_BYTES  # 4 MiB


def fingerprint(path: str | os.PathLike[str]) -> str | None:
    """Return a short text that changes when a file does, whatever its name and place.

    A small file is known by all of its bytes. A large one is known by its size and by blocks from
    all over it. An edit could fall between those, so its time of modification counts too: a copy
    that does not keep the time is taken for another file, which costs work but is never wrong.

    Fingerprints are stored with results, so a change to this function makes all of those stale.

    Args:
        path: The file. At most 4 MiB of it are read.

    Returns:
        32 hexadecimal digits, or None if there is no file there that can be read. Whatever opens
        it next will name the cause.
    """
    try:
        return _digest(Path(path)) if Path(path).is_file() else None  # a pipe would never end
    except OSError:
        return None


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size <= MOST_BYTES_READ:
            digest.update(file.read())
        else:
            digest.update(f"{status.st_size} {status.st_mtime_ns} ".encode())
            last_start = status.st_size - BLOCK_BYTES
            for block in range(BLOCKS):
                file.seek(last_start * block // (BLOCKS - 1))
                digest.update(file.read(BLOCK_BYTES))
    return digest.hexdigest()[:32]
