"""A selection as files: images, JSON, CSV and a contact sheet."""

import csv
import io
import json
import math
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


def save_selection(
    folder: Path, record: Mapping[str, Any], images: Iterable[tuple[int, Image.Image]]
) -> Path:
    """Write the images and their record. An earlier selection stays until all of them exist."""
    folder.mkdir(parents=True, exist_ok=True)
    outdated = set(map(image_name, _saved_indices(folder / RECORD_NAME)))
    names = [image_name(index) for index in record["indices"]]
    with TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
        for index, image in images:
            image.save(Path(staging, image_name(index)), quality=95, subsampling=0)
        text = json.dumps({**record, "images": names})
        Path(staging, RECORD_NAME).write_text(text + "\n", encoding="utf-8")
        for name in (*names, RECORD_NAME):
            Path(staging, name).replace(folder / name)
    for name in outdated.difference(names):
        (folder / name).unlink(missing_ok=True)
    return folder / RECORD_NAME


def _saved_indices(path: Path) -> list[int]:
    if not path.exists():
        return []
    try:
        return [int(index) for index in json.loads(path.read_bytes())["indices"]]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a saved selection; choose another folder") from error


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
    cell = ImageOps.contain(images[0], (SHEET_CELL_PIXELS, SHEET_CELL_PIXELS)).size
    columns = min(len(images), max(4, math.ceil(math.sqrt(len(images)))))
    across, down = cell[0] + SHEET_GAP_PIXELS, cell[1] + SHEET_LABEL_PIXELS
    size = columns * across, math.ceil(len(images) / columns) * down
    sheet = Image.new("RGB", (size[0] + SHEET_GAP_PIXELS, size[1] + SHEET_GAP_PIXELS), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(min(14, max(8, cell[0] // 18)))
    for position, (image, label) in enumerate(zip(images, labels, strict=True)):
        row, column = divmod(position, columns)
        x, y = SHEET_GAP_PIXELS + column * across, SHEET_GAP_PIXELS + row * down
        sheet.paste(ImageOps.pad(image, cell), (x, y))
        draw.text((x, y + cell[1] + 4), label, fill="black", font=font)
    return sheet
