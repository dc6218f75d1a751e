"""What ships with the page: example videos, pictures to hide, and measured results."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...files import ASSETS
from ...synflash import Hidden

RESULTS = ASSETS / "results.json"


@dataclass(frozen=True)
class ExampleVideo:
    """An entry of assets/examples/examples.json."""

    name: str
    title: str
    summary: str
    question: str
    hidden: list[list[int]]  # each flash's first frame, and the frame after its last

    @property
    def video(self) -> Path:
        return ASSETS / "examples" / f"{self.name}.mp4"

    @property
    def flashes(self) -> list[Hidden]:
        """What is hidden in it. Only the frames are on record, so each counts as a plain cut."""
        whole_frame = 0.0, 0.0, 1.0, 1.0
        return [
            Hidden("cut", first, (1.0,) * (end - first), whole_frame) for first, end in self.hidden
        ]

    @property
    def poster(self) -> Path:
        return self.video.with_suffix(".jpg")


EXAMPLES = {
    entry["name"]: ExampleVideo(**entry)
    for entry in json.loads((ASSETS / "examples" / "examples.json").read_bytes())
}
PICTURES = {path.stem: path for path in sorted((ASSETS / "pictures").glob("*.jpg"))}


def read_results() -> dict[str, Any] | None:
    """Return the benchmark's tables and plots, if they have been generated."""
    return json.loads(RESULTS.read_bytes()) if RESULTS.exists() else None
