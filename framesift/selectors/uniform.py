"""Evenly spaced frames: the baseline."""

from dataclasses import dataclass

from ..analysis import Video
from .base import Choice, Pick, Sampler


@dataclass(frozen=True, kw_only=True)
class Uniform(Sampler):
    """The centre of each of K equal spans of time."""

    name = "uniform"
    title = "Uniform"
    description = (
        "Takes evenly spaced frames without looking at them. "
        "It is what most video models do by default, and it misses anything brief."
    )
    source = "The usual baseline"

    def choose(self, video: Video, k: int) -> Choice:
        frames = video.timeline.uniform_indices(k).tolist()
        return Choice([Pick(index, "evenly spaced", "even") for index in frames])
