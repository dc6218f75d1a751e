"""What a visitor takes away: a zip of the results, and code that repeats a selection."""

import json
import math
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from .. import export
from ..errors import InputError
from ..selection import Budget, Selection
from ..vlm import Answer
from .rows import Row

PIXELS_A_BYTE = 2  # of JPEG frames, which are on disk twice while they are zipped
BUDGET_FLAGS = {"k": "-k", "fps": "--fps", "max_k": "--max-k"}
OWN_ARGUMENTS = "backbone", "query"  # `select` and the command take these directly


def write_zip(rows: Sequence[Row], question: str, answers: Mapping[Row, Answer], to: Path) -> Path:
    """Write a folder for each finished row, and one table of all their picks."""
    selections = {row: row.selection for row in rows if row.selection}
    if not selections:
        raise InputError("No row has frames to download yet.")
    clip = rows[0].clip
    pixels = math.prod(clip.video.header.size) * sum(map(len, selections.values()))
    clip.room.take_disk(pixels // PIXELS_A_BYTE)
    names = {row: f"{number}-{row.sampler.name}" for number, row in enumerate(selections, 1)}
    picks = [
        {"row": names[row], "index": index, "seconds": seconds, "reason": reason}
        for row, s in selections.items()
        for index, seconds, reason in zip(s.indices, s.times, s.reasons, strict=True)
    ]
    answered = {names[row]: asdict(answers[row]) for row in selections if row in answers}
    with TemporaryDirectory(dir=to) as staging:
        for row, selection in selections.items():
            _save_with_contact_sheet(selection, Path(staging, names[row]))
        Path(staging, "picks.csv").write_text(export.to_csv(picks), "utf-8", newline="")
        if answered:
            text = json.dumps({"question": question, "answers": answered}, indent=2)
            Path(staging, "answers.json").write_text(text + "\n", "utf-8")
        return Path(shutil.make_archive(str(to / "framesift"), "zip", staging))


def _save_with_contact_sheet(selection: Selection, folder: Path) -> None:
    selection.save(folder)
    cells = []
    for index in selection.indices:
        with Image.open(folder / export.image_name(index)) as image:
            image.thumbnail((export.SHEET_CELL_PIXELS, export.SHEET_CELL_PIXELS))
            cells.append(image.copy())
    labels = [
        f"{t:.2f} s  {why}" for t, why in zip(selection.times, selection.reasons, strict=True)
    ]
    export.contact_sheet(cells, labels).save(folder / "contact_sheet.jpg", quality=90)


def python_snippet(row: Row) -> str:
    sampler, imports = row.sampler, ["import framesift"]
    settings = [f"{name}={value!r}" for name, value in sampler.changed_settings.items()]
    if sampler.changed_settings.keys() - set(OWN_ARGUMENTS):
        imports.append(f"from framesift.selectors import {type(sampler).__name__}")
        arguments = [f"sampler={type(sampler).__name__}({', '.join(settings)})"]
    else:
        arguments = [f"sampler={sampler.name!r}", *settings]
    budget = "{}={!r}".format(*_budget_argument(row.budget))
    call = f"framesift.select({row.clip.video.name!r}, {', '.join([budget, *arguments])})"
    return "\n".join([*imports, "", f"picks = {call}"])


def command_snippet(row: Row) -> str:
    name = row.clip.video.name
    words = ["framesift", "select", f"./{name}" if name.startswith("-") else name]
    unit, amount = _budget_argument(row.budget)
    words += [BUDGET_FLAGS[unit], str(amount)]
    words += ["--sampler", row.sampler.name]
    for option, value in row.sampler.changed_settings.items():
        if option in OWN_ARGUMENTS:
            words.append(f"--{option}={value}")
        else:
            words += ["--option", f"{option}={json.dumps(value)}"]
    return shlex.join(words)


def _budget_argument(budget: Budget) -> tuple[str, float]:
    """Return the name and value of the one argument of `select` that gives this budget."""
    return next((unit, amount) for unit, amount in asdict(budget).items() if amount is not None)
