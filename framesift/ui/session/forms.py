"""Reading what a browser sends, none of which can be trusted."""

import math
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from ...errors import InputError
from ..resources import storage
from ..resources.limits import require_listed

LONGEST_NAME = 255  # no disk has a longer one


def uploaded(path: str) -> Path:
    """Return an uploaded file. The caller names it, so it could name any file at all.

    Raises:
        InputError: It is not an upload, or has been deleted.
    """
    if not (storage.is_inside(path, storage.uploads()) and Path(path).is_file()):
        raise InputError("The upload has gone. Please upload it again.")
    return Path(path)


class Form:
    """An action's fields. Each method raises an InputError if its field is not of that kind."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    def text(self, name: str) -> str:
        """Return a field's text. JSON can hold half of a surrogate pair, which UTF-8 cannot."""
        return str(self._fields.get(name, "")).encode(errors="replace").decode()

    def choice(self, name: str, listed: Collection[str]) -> str:
        """Return a field's text, which must be one of those listed."""
        require_listed(name, self.text(name), listed)
        return self.text(name)

    def number(self, name: str) -> float:
        """Return a number, as an int if it is whole."""
        try:
            number = float(self.text(name))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{name} must be a number; got {self.text(name)!r}")
        return int(number) if number.is_integer() else number

    def whole_number(self, name: str) -> int:
        number = self.number(name)
        if not isinstance(number, int):
            raise InputError(f"{name} must be a whole number; got {number}")
        return number

    def upload(self, name: str) -> Path:
        return uploaded(self.text(name))

    def file_name(self, name: str) -> str:
        """Return a file's name as the visitor knows it. `storage.disk_name` makes it safe there."""
        return re.sub(r"[/\x00-\x1f]", "_", self.text(name))[-LONGEST_NAME:] or "video"
