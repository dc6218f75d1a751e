"""The zip of a page's results."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ... import export
from ...selection import Selection
from ...vlm import Answer


def write_zip(
    selections: Sequence[Selection], question: str, answers: Sequence[Answer | None], folder: Path
) -> Path:
    """Zip a folder for each selection, one table of all their picks, and any answers.

    Args:
        selections: In the page's order.
        question: What the model was asked.
        answers: One for each selection, or None where there is none.
        folder: Where to write framesift.zip.

    Returns:
        The zip's path.
    """
    names = [f"{number}-{picks.sampler.name}" for number, picks in enumerate(selections, 1)]
    answered = {name: asdict(each) for name, each in zip(names, answers, strict=True) if each}
    with TemporaryDirectory(dir=folder) as staging:
        for name, selection in zip(names, selections, strict=True):
            selection.save(Path(staging, name), contact_sheet=True)
        Path(staging, "picks.csv").write_text(_picks_table(names, selections), "utf-8", newline="")
        if answered:
            text = json.dumps({"question": question, "answers": answered}, indent=2)
            Path(staging, "answers.json").write_text(text + "\n", "utf-8")
        return Path(shutil.make_archive(str(folder / "framesift"), "zip", staging))


def _picks_table(names: Sequence[str], selections: Sequence[Selection]) -> str:
    lines = [
        {"row": name, "index": pick.index, "seconds": seconds, "reason": pick.reason}
        for name, selection in zip(names, selections, strict=True)
        for pick, seconds in zip(selection.picks, selection.times, strict=True)
    ]
    return export.to_csv(lines)
