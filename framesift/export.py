"""A selection as files: images, JSON, CSV and a contact sheet."""

import csv
import filecmp
import io
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image, ImageDraw, ImageFont, ImageOps

from .errors import InputError

RECORD_NAME = "selection.json"
SHEET_CELL_PIXELS = 320
SHEET_LABEL_PIXELS = 28
SHEET_GAP_PIXELS = 8


def image_name(index: int) -> str:
    """Name a frame's file so that names sort in display order."""
    return f"frame_{index:07d}.jpg"


def saved_files(folder: Path, indices: Iterable[int]) -> list[Path]:
    """Return the files of a saved selection: each frame's, then the record."""
    return [*(folder / image_name(index) for index in indices), folder / RECORD_NAME]


def save_selection(
    folder: Path, record: Mapping[str, Any], images: Iterable[tuple[int, Image.Image]]
) -> Path:
    """Write a selection in place of any saved there, which stays until all the new files exist.

    Args:
        folder: It is made if need be.
        record: What selection.json holds, but for the images' names.
        images: Each picked frame's number and picture.

    Returns:
        The path of selection.json.

    Raises:
        InputError: It would overwrite a file that is no part of a saved selection.
    """
    folder.mkdir(parents=True, exist_ok=True)
    earlier = _earlier_files(folder)
    files = saved_files(folder, record["indices"])
    with TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
        for index, image in images:
            image.save(Path(staging, image_name(index)), quality=95, subsampling=0)
        text = json.dumps({**record, "images": [image_name(index) for index in record["indices"]]})
        Path(staging, RECORD_NAME).write_text(text + "\n", encoding="utf-8")
        for file in files:
            if file not in earlier:
                _check_nothing_is_lost(file, Path(staging, file.name))
        for file in files:
            Path(staging, file.name).replace(file)
    for file in earlier.difference(files):
        file.unlink(missing_ok=True)
    return folder / RECORD_NAME


def _earlier_files(folder: Path) -> set[Path]:
    """Return the files of the selection that a folder holds, if it holds one."""
    path = folder / RECORD_NAME
    if not path.exists():
        return set()
    try:
        record = json.loads(path.read_bytes())
        is_ours = record["images"] == [image_name(index) for index in record["indices"]]
    except (ValueError, KeyError, TypeError):
        is_ours = False
    if not is_ours:
        raise InputError(f"{path} is not a saved selection; choose another folder")
    return set(saved_files(folder, record["indices"]))


def _check_nothing_is_lost(file: Path, replacement: Path) -> None:
    """A file with the very same bytes is no loss. A save that was killed leaves such files."""
    is_same = file.is_file() and filecmp.cmp(file, replacement, shallow=False)
    if os.path.lexists(file) and not is_same:
        raise InputError(
            f"{file} is no part of a saved selection, and would be overwritten; "
            "move it, or choose another folder"
        )


def to_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """Return rows as CSV, in which a spreadsheet will take no text for a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else [])
    writer.writeheader()
    writer.writerows({name: _as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _as_text(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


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
