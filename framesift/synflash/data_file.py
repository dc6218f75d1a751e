"""A benchmark's data.jsonl, which lists its videos and their truth."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_write

DataRow = dict[str, Any]


class DataFile:
    """The rows in a data.jsonl. Rows are only ever added, and those there keep their bytes.

    Args:
        path: It need not exist yet.
        kinds: The groups that a row of ours can have.

    Raises:
        InputError: The file holds something that SynFlash did not write.
    """

    def __init__(self, path: Path, kinds: Container[str]) -> None:
        self._path = path
        self._content = path.read_bytes() if path.exists() else b""
        self._rows: dict[str, DataRow] = {}
        for number, line in enumerate(self._content.splitlines(), 1):
            if not line.strip():
                continue
            row = _parse_row(line, kinds)
            if row is None:
                raise InputError(
                    f"{path}, line {number}: not a row of a SynFlash benchmark; "
                    "move the file, or choose another folder"
                )
            self._rows[row["video"]] = row

    def has(self, row: DataRow) -> bool:
        """Say whether the file has this row.

        Raises:
            InputError: It has another row for the same video.
        """
        listed = self._rows.get(row["video"])
        if listed is not None and json.dumps(listed) != json.dumps(row):
            raise InputError(f"{self._path.parent} holds another benchmark; choose another folder")
        return listed is not None

    def add(self, row: DataRow) -> None:
        """Add a row unless it is there. A kill leaves no half of a line."""
        if self.has(row):
            return
        if self._content and not self._content.endswith(b"\n"):
            self._content += b"\n"
        self._content += json.dumps(row).encode() + b"\n"
        self._rows[row["video"]] = row
        with atomic_write(self._path) as partial:
            partial.write_bytes(self._content)


def _parse_row(line: bytes, kinds: Container[str]) -> DataRow | None:
    """Return the row on a line, or None if it is not one of ours."""
    try:
        row: DataRow = json.loads(line)
        is_ours = row["group"] in kinds and row["video"].startswith(f"{row['group']}_")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return row if is_ours else None
