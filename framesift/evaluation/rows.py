"""A data file's rows, from JSON Lines, JSON, Parquet or a spreadsheet's CSV."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError

Fields = dict[str, Any]

DELIMITERS = ",;\t"


@dataclass(frozen=True)
class DataRow:
    """What one place in a file holds. If that could not be read, `content` is the error."""

    place: str
    content: object
    has_decimal_commas: bool = False


def read_rows(path: Path) -> list[DataRow]:
    """Read a file in the format that its suffix names, or else as JSON Lines.

    Raises:
        InputError: The file as a whole cannot be read.
    """
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("this is a workbook; save its sheet as CSV UTF-8")
    if suffix == ".parquet":
        return _parquet_rows(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("this is not UTF-8 text; save it as UTF-8, or as CSV UTF-8") from error
    if suffix in (".csv", ".tsv"):
        return list(_csv_rows(text))
    return _json_rows(text) if suffix == ".json" else list(_json_lines(text))


def fields_of(content: object) -> Fields:
    """Return an object's filled fields under plain names: "Start (s)" becomes start."""
    if isinstance(content, InputError):
        raise content
    if not isinstance(content, dict):
        raise InputError('expected an object such as {"video": "a.mp4", "events": [[4.0, 9.5]]}')
    _refuse_namesakes([_plain(name) for name in content])
    trimmed = {_plain(name): v.strip() if isinstance(v, str) else v for name, v in content.items()}
    return {name: value for name, value in trimmed.items() if value not in (None, "")}


def _plain(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"\((s|secs?|seconds)\)", "", name.lower())))


def _refuse_namesakes(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(f'"{name}" is there twice')


def _numbered(contents: list[Any]) -> list[DataRow]:
    return [DataRow(f"row {number}", content) for number, content in enumerate(contents, 1)]


def _parquet_rows(path: Path) -> list[DataRow]:
    from pyarrow.parquet import read_table  # type: ignore[import-untyped]

    try:
        return _numbered(read_table(path).to_pylist())
    except ValueError as error:
        raise InputError(f"not a Parquet file ({error})") from error


def _json_lines(text: str) -> Iterator[DataRow]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                content = json.loads(line)
            except ValueError as error:
                content = InputError(f"not one JSON object ({getattr(error, 'msg', error)})")
            yield DataRow(f"line {number}", content)


def _json_rows(text: str) -> list[DataRow]:
    """Read a list of rows, a single row, or an object of rows under their videos' names."""
    try:
        whole = json.loads(text)
    except ValueError as error:
        raise InputError(f"not JSON ({error}); a file of JSON Lines must end in .jsonl") from error
    if isinstance(whole, dict) and all(isinstance(row, dict) for row in whole.values()):
        return [DataRow(f'"{name}"', {"video": name, **row}) for name, row in whole.items()]
    return _numbered(whole if isinstance(whole, list) else [whole])


def _csv_rows(text: str) -> Iterator[DataRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter, header_number = _find_header(text)
    lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    table: list[list[str]] = []
    try:
        for cells in lines:
            table.append(cells)
    except csv.Error as error:
        raise InputError(f"row {len(table) + 1} has a stray or unclosed quotation mark") from error
    header = [_plain(name) for name in table[header_number - 1]]
    _refuse_namesakes(header)
    has_decimal_commas = delimiter == ";" and any(
        re.fullmatch(r"[\d:]+,\d+", cell.strip()) for cells in table for cell in cells
    )
    for number, cells in enumerate(table[header_number:], header_number + 1):
        content: object = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if any(map(str.strip, cells[len(header) :])):
            content = InputError(f"more cells than the header; quote any that holds {delimiter!r}")
        if any(map(str.strip, cells)):
            yield DataRow(f"row {number}", content, has_decimal_commas)


def _find_header(text: str) -> tuple[str, int]:
    """Return the delimiter and number of the row that names the columns, below any title."""
    found = []
    for delimiter in DELIMITERS:
        lines = csv.reader(text.split("\n", 100)[:100], delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(lines, 1):
            names = {_plain(cell) for cell in cells} - {""}
            if "video" in names:
                found.append((len(names), delimiter, number))
    if not found:
        raise InputError('no row names a column "video"')
    _, delimiter, number = max(found, key=lambda header: header[0])
    return delimiter, number
