"""Reading a data set: JSON Lines, one video a line."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..synflash.benchmark import DATA_NAME
from .metrics import Interval


@dataclass(frozen=True)
class Item:
    """A video, and the spans of time in which a sampler should pick a frame."""

    video: str  # as the data set names it
    path: Path
    events: tuple[Interval, ...] = ()
    clear_events: tuple[Interval, ...] | None = None  # where each event shows well
    group: str = ""
    family: str = ""


def read_items(data: Path) -> list[Item]:
    """Read a data file, or the one in a benchmark's folder. Videos are relative to the file."""
    data = data / DATA_NAME if data.is_dir() else data
    try:
        lines = data.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{data} is not UTF-8 text; save it as UTF-8") from error
    items = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            items.append(_item(json.loads(line), data.parent))
        except json.JSONDecodeError as error:
            raise ValueError(f"{data}, line {number}: not one JSON object ({error.msg})") from error
        except ValueError as error:
            raise ValueError(f"{data}, line {number}: {error}") from error
    if not items:
        raise ValueError(f"{data} has no rows")
    return items


def _item(record: object, folder: Path) -> Item:
    if not isinstance(record, dict):
        raise ValueError('expected an object such as {"video": "a.mp4", "events": [[4.0, 9.5]]}')
    row = {name.strip().lower(): value for name, value in record.items() if value is not None}
    if not isinstance(video := row.get("video"), str) or not video.strip():
        raise ValueError(f'"video" must name a file, got {video!r}')
    return Item(
        video,
        folder / video,
        _intervals(row, "events") or (),
        _intervals(row, "clear_events"),
        str(row.get("group", "")),
        str(row.get("family", "")),
    )


def _intervals(row: dict[str, Any], name: str) -> tuple[Interval, ...] | None:
    if name not in row:
        return None
    wrong = ValueError(f'"{name}" must be a list of [start, end] in seconds, got {row[name]!r}')
    try:
        spans = tuple((float(start), float(end)) for start, end in row[name])
    except (TypeError, ValueError) as error:
        raise wrong from error
    is_nested = isinstance(row[name], list) and all(isinstance(span, list) for span in row[name])
    if not is_nested or not all(0 <= start <= end < math.inf for start, end in spans):
        raise wrong
    return spans
