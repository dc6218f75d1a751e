"""A selection as files: images, JSON, CSV and a contact sheet."""

import csv
import filecmp
import io
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image, ImageDraw, ImageFont, ImageOps

from .errors import InputError

RECORD_NAME = "selection.json"
SHEET_NAME = "contact_sheet.jpg"
MOST_SHEET_CELLS = 400  # about 6,500 pixels across
SHEET_CELL_PIXELS = 320
SHEET_LABEL_PIXELS = 28
SHEET_GAP_PIXELS = 8


class FolderRefusedError(InputError):
    """Saving in a folder would overwrite a file that framesift did not save there."""


def image_name(index: int) -> str:
    """Name a frame's file so that names sort in display order."""
    return f"frame_{index:07d}.jpg"


def selection_files(record: Mapping[str, Any]) -> list[str]:
    """Return the names of a saved selection's files, with selection.json last."""
    sheet = [SHEET_NAME] if record.get("contact_sheet") else []
    return [*map(image_name, record["indices"]), *sheet, RECORD_NAME]


def save_selection(
    folder: Path,
    record: Mapping[str, Any],
    images: Iterable[tuple[int, Image.Image]],
    *,
    with_sheet: bool,
) -> Path:
    """Write a selection in place of any saved there, which stays until all the new files exist.

    Args:
        folder: It is made if need be.
        record: What selection.json holds, but for the pictures' names.
        images: Each picked frame's number and picture.
        with_sheet: Whether to draw a contact sheet too.

    Returns:
        The path of selection.json.

    Raises:
        InputError: It would overwrite a file that is no part of a saved selection.
    """
    record = {
        **record,
        "images": [image_name(index) for index in record["indices"]],
        "contact_sheet": SHEET_NAME if with_sheet else None,
    }
    with replacing_saved(folder / RECORD_NAME, record, _checked_files, "selection") as staging:
        for index, image in images:
            save_jpeg(image, staging / image_name(index))
        if with_sheet:
            _sheet_of_saved(staging, record).save(staging / SHEET_NAME, quality=90)
    return folder / RECORD_NAME


def _checked_files(record: Mapping[str, Any]) -> list[str]:
    if record["images"] != [image_name(index) for index in record["indices"]]:
        raise ValueError("these are not the names that framesift gives")
    return selection_files(record)


def save_jpeg(image: Image.Image, path: Path) -> None:
    """Write a frame so that small coloured things stay sharp."""
    image.save(path, quality=95, subsampling=0)


@contextmanager
def replacing_saved(
    path: Path,
    record: Mapping[str, Any],
    files_of: Callable[[Mapping[str, Any]], list[str]],
    what: str,
) -> Iterator[Path]:
    """Give a hidden folder for a record's pictures. They then replace those of the earlier record.

    Args:
        path: The record's JSON file. Its folder is made if need be.
        record: What to write there.
        files_of: Names a record's files, its own last. It raises if the record is not of this kind.
        what: What messages call the record.

    Raises:
        InputError: It would overwrite a file that the earlier record does not name.
    """
    folder = path.parent
    folder.mkdir(parents=True, exist_ok=True)
    try:
        earlier = set(files_of(json.loads(path.read_bytes()))) if path.exists() else set()
    except (ValueError, KeyError, TypeError) as error:
        raise FolderRefusedError(f"{path} is not a saved {what}; choose another folder") from error
    names = files_of(record)
    with TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
        yield Path(staging)
        Path(staging, path.name).write_text(json.dumps(record) + "\n", encoding="utf-8")
        for name in names:
            if name not in earlier:
                _check_nothing_is_lost(folder / name, Path(staging, name), what)
        for name in names:
            Path(staging, name).replace(folder / name)
    for name in earlier.difference(names):
        (folder / name).unlink(missing_ok=True)


def _check_nothing_is_lost(file: Path, replacement: Path, what: str) -> None:
    """A file with the very same bytes is no loss. A save that was killed leaves such files."""
    is_same = file.is_file() and filecmp.cmp(file, replacement, shallow=False)
    if os.path.lexists(file) and not is_same:
        raise FolderRefusedError(
            f"{file} is no part of a saved {what}, and would be overwritten; "
            "move it, or choose another folder"
        )


def to_csv(rows: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> str:
    """Return rows as CSV, in which a spreadsheet will take no text for a formula.

    The header is `columns`, or else the first row's names.
    """
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or list(rows[0] if rows else ()))
    writer.writeheader()
    writer.writerows({name: _as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _as_text(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _sheet_of_saved(folder: Path, record: Mapping[str, Any]) -> Image.Image:
    """Draw a selection's saved frames. Of too many for one sheet, it takes every nth."""
    picks = list(zip(record["images"], record["times"], record["reasons"], strict=True))
    cells = []
    labels = []
    for name, seconds, reason in picks[:: math.ceil(len(picks) / MOST_SHEET_CELLS)]:
        with Image.open(folder / name) as image:
            image.thumbnail((SHEET_CELL_PIXELS, SHEET_CELL_PIXELS))
            cells.append(image.copy())
        labels.append(f"{seconds:.2f} s  {reason}")
    return contact_sheet(cells, labels)


def contact_sheet(images: Sequence[Image.Image], labels: Sequence[str]) -> Image.Image:
    """Lay frames out in a grid, each above its label."""
    width, height = ImageOps.contain(images[0], (SHEET_CELL_PIXELS, SHEET_CELL_PIXELS)).size
    columns = min(len(images), max(4, math.ceil(math.sqrt(len(images)))))
    rows = math.ceil(len(images) / columns)
    across = width + SHEET_GAP_PIXELS  # from one cell to the next
    down = height + SHEET_LABEL_PIXELS
    size = columns * across + SHEET_GAP_PIXELS, rows * down + SHEET_GAP_PIXELS
    sheet = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(sheet)
    font = ImageFont.load_default(min(14, max(8, width // 18)))
    for position, (image, label) in enumerate(zip(images, labels, strict=True)):
        row, column = divmod(position, columns)
        x = SHEET_GAP_PIXELS + column * across
        y = SHEET_GAP_PIXELS + row * down
        sheet.paste(ImageOps.pad(image, (width, height)), (x, y))
        draw.text((x, y + height + 4), label, fill="black", font=font)
    return sheet
