"""A benchmark video whose truth is known before any of it is rendered."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..video import Pixels, Size, Timeline, write_h264


@dataclass(frozen=True)
class PlannedVideo:
    """A video's times and truth, and its pictures, which are made only as they are read."""

    timeline: Timeline
    size: Size
    truth: dict[str, Any]  # its fields in data.jsonl
    pictures: Iterator[Pixels]

    def write(self, path: Path) -> None:
        write_h264(path, self.pictures, self.timeline, size=self.size)


def steady_timeline(frames: int, fps: int) -> Timeline:
    return Timeline(np.arange(frames) / fps, frames / fps)
