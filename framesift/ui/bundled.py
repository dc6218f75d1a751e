"""What ships with the page: example videos, pictures to hide, and measured results."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import ASSETS

RESULTS = ASSETS / "results.json"


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    summary: str
    question: str
    hidden: list[list[int]]  # each brief event's first frame, and the frame after its last

    @property
    def video(self) -> Path:
        return ASSETS / "examples" / f"{self.name}.mp4"

    @property
    def poster(self) -> Path:
        return self.video.with_suffix(".jpg")


EXAMPLES = {
    entry["name"]: Example(**entry)
    for entry in json.loads((ASSETS / "examples" / "examples.json").read_bytes())
}
PICTURES = {path.stem: path for path in sorted((ASSETS / "pictures").glob("*.jpg"))}


def read_results() -> dict[str, Any] | None:
    """Return the benchmark's tables and plots, if they have been generated."""
    return json.loads(RESULTS.read_bytes()) if RESULTS.exists() else None
