"""The zip of a page's results."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ... import export
from ...comparison.answers import answer_state, without_folders
from ...comparison.facts import AskedQuestion, ComparedRow, Comparison
from ...selection import Selection
from ...vlm import Answer

ROWS_VERSION = 1
ANSWERS_VERSION = 2  # the first has no "version", and only "question" and "answers"

Record = dict[str, Any]


def write_zip(comparison: Comparison, folder: Path) -> Path:
    """Zip a folder for each row that has picks, a table of those, and how every row stands.

    Args:
        comparison: A row is named by its place in it, whether or not those before it have picks.
        folder: Where to write framesift.zip.

    Returns:
        The zip's path.
    """
    rows = {f"{place}-{row.sampler.name}": row for place, row in enumerate(comparison.rows, 1)}
    selections = {name: row.selection for name, row in rows.items() if row.selection}
    records = {"rows.json": _rows_record(rows)}
    if comparison.question:
        records["answers.json"] = _answers_record(rows, comparison.question)
    with TemporaryDirectory(dir=folder) as staging:
        for name, selection in selections.items():
            selection.save(Path(staging, name), contact_sheet=True)
        Path(staging, "picks.csv").write_text(_picks_table(selections), "utf-8", newline="")
        for name, record in records.items():
            Path(staging, name).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
        return Path(shutil.make_archive(str(folder / "framesift"), "zip", staging))


def _picks_table(selections: Mapping[str, Selection]) -> str:
    lines = [
        {"row": name, "index": pick.index, "seconds": seconds, "reason": pick.reason}
        for name, selection in selections.items()
        for pick, seconds in zip(selection.picks, selection.times, strict=True)
    ]
    return export.to_csv(lines)


def _rows_record(rows: Mapping[str, ComparedRow]) -> Record:
    states = {name: {"state": row.state, "error": row.error or None} for name, row in rows.items()}
    return {"version": ROWS_VERSION, "rows": states}


def _answers_record(rows: Mapping[str, ComparedRow], question: AskedQuestion) -> Record:
    answers = {name: row.answer for name, row in rows.items() if row.answer}
    return {
        "version": ANSWERS_VERSION,
        "question": question.text,
        "close_ups": question.close_ups,
        "error": question.error or None,
        "answers": {name: _answer_record(answer, question) for name, answer in answers.items()},
    }


def _answer_record(answer: Answer, question: AskedQuestion) -> Record:
    record = asdict(answer) | {"state": answer_state(answer, question.is_running)}
    if question.error and not answer.finished:  # the model's failure ended it
        record |= {"state": "failed", "error": question.error}
    for key in "model", "error":
        record[key] = record[key] and without_folders(record[key], answer.model)
    return record
