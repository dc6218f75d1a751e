"""`select`, and the `Selection` that it returns."""

import json
import math
import os
from dataclasses import asdict, dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from . import export, prompt
from .analysis import Video
from .errors import InputError
from .selectors import Curve, Event, Pick, Sampler, configure
from .video import Timeline

DEFAULT_K = 16
MAX_FPS = 100_000
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Budget:
    """How many frames to pick: `k` of them, `fps` for each second of video, or `max_k` at most."""

    k: int | None = None
    fps: float | None = None
    max_k: int | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if len(given) > 1:
            first, second, *_ = given
            raise InputError(
                f"give {first} or {second}, not both; "
                f"got {first}={given[first]!r} and {second}={given[second]!r}"
            )
        for name, value in given.items():
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if name == "fps" and not (is_number and 0 < value <= MAX_FPS):
                raise InputError(f"fps must be a number above 0, up to {MAX_FPS:,}; got {value!r}")
            if name != "fps" and not (is_number and isinstance(value, Integral) and int(value) > 0):
                raise InputError(f"{name} must be a whole number, 1 or more; got {value!r}")

    def __str__(self) -> str:
        if self.fps:
            return f"{self.fps:g} fps"
        return f"at most {self.max_k}" if self.max_k else f"K={self.k or DEFAULT_K}"

    def frames_for(self, seconds: float) -> int:
        """Return the budget for a video of this length."""
        if self.fps is None:
            return int(self.k or self.max_k or DEFAULT_K)
        return max(1, math.ceil(round(self.fps * seconds, 6)))  # 0.1 * 30 is 3, not 3.0000000004

    def frames_in(self, timeline: Timeline) -> int:
        """Return how many frames a video will give: its budget, or all if it has fewer."""
        return min(self.frames_for(timeline.duration), len(timeline))


def select(
    video: str | os.PathLike[str] | Video,
    *,
    k: int | None = None,
    fps: float | None = None,
    max_k: int | None = None,
    sampler: str | Sampler = "sift",
    backbone: str | None = None,
    query: str | None = None,
) -> "Selection":
    """Pick `k` frames of a video, or ceil(`fps` x seconds), or by default 16.

    A video with fewer frames gives them all. Pass a `Video` to reuse its scan and features.
    """
    budget = Budget(k, fps, max_k)
    sampler = configure(sampler, backbone=backbone, query=query)
    sampler.require_query()
    video = video if isinstance(video, Video) else Video(video)
    if sampler.uses_scan:
        video.scan()
    choose = sampler.choose if max_k is None else sampler.choose_at_most
    choice = choose(video, budget.frames_in(video.timeline))
    picks = sorted(choice.picks, key=lambda pick: pick.index)
    return Selection(video, sampler, picks, choice.shot_starts, choice.curve)


@dataclass(frozen=True)
class Selection:
    """The frames that a sampler picked from a video, in display order, and why."""

    video: Video
    sampler: Sampler
    picks: list[Pick]
    shot_starts: list[int] = field(default_factory=list, repr=False)
    curve: Curve | None = field(default=None, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.picks)

    @property
    def indices(self) -> list[int]:
        """Frame numbers in display order, from 0."""
        return [pick.index for pick in self.picks]

    @property
    def times(self) -> list[float]:
        """Seconds from the first frame, by the file's own timestamps."""
        return [float(seconds) for seconds in self.video.timeline.times[self.indices]]

    @property
    def reasons(self) -> list[str]:
        """Why each frame was picked, in a few plain words."""
        return [pick.reason for pick in self.picks]

    @property
    def longest_gap_seconds(self) -> float:
        """The longest stretch without a pick, counting the video's start and end."""
        return float(np.diff([0, *self.times, self.video.timeline.duration]).max())

    def images(self, *, max_pixels: int | None = None) -> list[Image.Image]:
        """Return exactly the picked frames, upright, shrunk to `max_pixels` in area if larger."""
        return self.video.images(self.indices, max_pixels=max_pixels)

    def to_messages(
        self,
        question: str,
        *,
        style: Literal["transformers", "openai"] = "transformers",
        max_pixels: int = prompt.MAX_PIXELS,
    ) -> list[dict[str, Any]]:
        """Return chat messages: each frame after its time, then the question."""
        images = self.images(max_pixels=max_pixels)
        return prompt.build_messages(
            images, self.times, question, style=style, max_pixels=max_pixels
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `framesift select --json` prints."""
        timeline = self.video.timeline
        return {
            "version": FORMAT_VERSION,
            "video": self.video.name,
            "frames": len(timeline),
            "duration": timeline.duration,
            "damaged_times": list(timeline.damaged_times),
            "sampler": {"name": self.sampler.name, **self.sampler.settings},
            "indices": self.indices,
            "times": self.times,
            "reasons": self.reasons,
            "roles": [pick.role for pick in self.picks],
            "events": [
                {**asdict(pick.event), "box": list(pick.event.box)} if pick.event else None
                for pick in self.picks
            ],
            "shot_starts": self.shot_starts,
        }

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the frames and selection.json, in place of any selection saved there before."""
        record = self.to_dict()
        if self.curve:
            record["curve"] = {
                "label": self.curve.label,
                "indices": self.curve.indices.tolist(),
                "values": [float(f"{value:.5g}") for value in self.curve.values],
            }
        return export.save_selection(Path(folder), record, self.video.iter_images(self.indices))

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, video: str | os.PathLike[str] | Video
    ) -> "Selection":
        """Open a selection that `save` wrote, given the video that it was made from."""
        path = Path(folder, export.RECORD_NAME)
        record = json.loads(path.read_text(encoding="utf-8"))
        if record.get("version") != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {record.get('version')!r}; "
                f"this framesift reads version {FORMAT_VERSION}"
            )
        video = video if isinstance(video, Video) else Video(video)
        if len(video.timeline) != record["frames"]:
            raise InputError(
                f"{path} is of {record['video']}, with {record['frames']} frames; "
                f"{video.name} has {len(video.timeline)}"
            )
        events = [e and Event(**{**e, "box": tuple(e["box"])}) for e in record["events"]]
        picks = list(map(Pick, record["indices"], record["reasons"], record["roles"], events))
        sampler = configure(record["sampler"].pop("name")).with_options(record["sampler"])
        if curve := record.get("curve"):
            curve = Curve(curve["label"], np.array(curve["indices"]), np.array(curve["values"]))
        return cls(video, sampler, picks, record["shot_starts"], curve)
