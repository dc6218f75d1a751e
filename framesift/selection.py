"""`select`, and the `Selection` that it returns."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from . import export, prompt
from .analysis import Video
from .budget import Budget
from .close_ups import read_frames
from .errors import InputError
from .selectors import SAMPLERS, Choice, Curve, Event, Pick, Sampler, configure
from .selectors.outside import AbsentSampler, class_path
from .video import WHOLE_VIDEO, TimeRange

FORMAT_VERSION = 2


def _as_video(video: str | os.PathLike[str] | Video) -> Video:
    return video if isinstance(video, Video) else Video(video)


def select(
    video: str | os.PathLike[str] | Video,
    *,
    k: int | None = None,
    fps: float | None = None,
    max_k: int | None = None,
    sampler: str | Sampler = "sift",
    backbone: str | None = None,
    query: str | None = None,
    start_seconds: float | None = None,
    end_seconds: float | None = None,
) -> "Selection":
    """Pick the frames of a video that a model should see.

    Give at most one of `k`, `fps` and `max_k`. With none, 16 frames are picked. A video with fewer
    frames than the budget gives them all.

    Args:
        video: A file's path, or a `Video`, which keeps its scan and features for the next call.
        k: Pick exactly this many frames.
        fps: Pick this many for each second, rounded up: 0.5 gives 5 frames of 9 seconds.
        max_k: Pick no more than this. Sift stops once each different thing is shown, and the
            other samplers pick this many.
        sampler: A name in `SAMPLERS`, or a sampler with options of its own.
        backbone: What describes the frames, in place of the sampler's own: a name in `BACKBONES`,
            a timm or open_clip model, or a folder that holds one.
        query: What to look for. "bolt", "aks" and "dpp" need one, and "sift" may have one.
        start_seconds: Pick only from here on. Indices and times stay those of the whole video.
        end_seconds: Pick only before this time.

    Returns:
        The picks in display order, the same each time.

    Raises:
        InputError: The budget, the range or a name is wrong, the sampler takes no such backbone or
            query, or it needs a query and has none. It is a ValueError.
        VideoError: The file cannot be used as a video, is past a limit, has changed, or ends
            before the range starts.
        ModelError: A network or checkpoint cannot be loaded, or runs out of memory.
    """
    budget = Budget(k, fps, max_k)
    time_range = TimeRange(start_seconds, end_seconds)
    sampler = configure(sampler, backbone=backbone, query=query)
    sampler.require_query()
    video = _as_video(video)
    part = video.part(time_range)
    if sampler.needs.scan:
        part.scan()
    choose = sampler.choose if max_k is None else sampler.choose_at_most
    count = budget.frames_in(video.timeline, time_range)
    choice = choose(part, count)
    _check_picks(choice, sampler, len(part.timeline), 1 if max_k else count, count)
    choice = _in_whole_video(choice, part)
    picks = sorted(choice.picks, key=lambda pick: pick.index)
    return Selection(video, sampler, picks, choice.shot_starts, choice.curve, time_range)


def _check_picks(choice: Choice, sampler: Sampler, frames: int, fewest: int, most: int) -> None:
    """Hold a user's own sampler to the rules, without which no comparison is fair."""
    indices = [pick.index for pick in choice.picks]
    for index in indices:
        if not (isinstance(index, Integral) and 0 <= int(index) < frames):
            raise InputError(f"{sampler.name} picked {index!r}; frames are 0 to {frames - 1}")
    if len(set(indices)) < len(indices):
        raise InputError(f"{sampler.name} picked a frame twice")
    if not fewest <= len(indices) <= most:
        raise InputError(f"{sampler.name} picked {len(indices)} frames for a budget of {most}")


def _in_whole_video(choice: Choice, part: Video) -> Choice:
    """Shift a part's frame numbers and times back to those of the video that it is from."""
    first = part.first_frame
    picks = []
    for pick in choice.picks:
        event = pick.event
        if event and part.offset_seconds:
            start = round(event.start_seconds + part.offset_seconds, 6)
            end = round(event.end_seconds + part.offset_seconds, 6)
            event = Event(start, end, event.box)
        picks.append(replace(pick, index=first + int(pick.index), event=event))
    curve = choice.curve
    if curve:
        curve = replace(curve, indices=first + np.asarray(curve.indices))
    return Choice(picks, curve, [first + int(start) for start in choice.shot_starts])


@dataclass(frozen=True)
class Selection:
    """The frames that a sampler picked from a video, in display order, and why.

    It can be pickled. The copy reads its images from the same file.

    Attributes:
        video: The video that they are from.
        sampler: The sampler that picked them, with its options.
        picks: Each frame's number, reason, role and event.
        shot_starts: The first frame of each shot, if the sampler finds shots.
        curve: The score behind the picks, if the sampler has one.
        time_range: The `start_seconds` and `end_seconds` that they were picked from.
    """

    video: Video
    sampler: Sampler
    picks: list[Pick]
    shot_starts: list[int] = field(default_factory=list, repr=False)
    curve: Curve | None = field(default=None, repr=False, compare=False)
    time_range: TimeRange = WHOLE_VIDEO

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
        """The longest stretch without a pick, counting the range's start and end."""
        start, end = self.time_range.span_in(self.video.timeline)
        return float(np.diff(np.clip([start, *self.times, end], start, end)).max())

    def images(self, *, max_pixels: int | None = None) -> list[Image.Image]:
        """Return exactly the picked frames, upright, as RGB images.

        Args:
            max_pixels: The area that larger frames are scaled down to. None keeps their size.

        Raises:
            VideoError: The file has changed or gone since it was first read.
        """
        return self.video.images(self.indices, max_pixels=max_pixels)

    def to_messages(
        self,
        question: str,
        *,
        style: prompt.Style = "transformers",
        max_pixels: int = prompt.MAX_PIXELS,
        close_ups: bool = True,
    ) -> list[dict[str, Any]]:
        """Return one chat message, in a list: each frame after its time, then the question.

        Args:
            question: The text that comes last.
            style: "transformers" holds PIL images, and "openai" holds JPEG data URLs.
            max_pixels: The area that larger frames are scaled down to.
            close_ups: Whether the frames of events come last, enlarged and with a few words.

        Raises:
            InputError: The style is unknown, or `max_pixels` is less than 1.
            VideoError: The file has changed or gone since it was first read.
        """
        [frames] = read_frames(self.video, [self.picks], max_pixels, close_ups=close_ups)
        return prompt.build_messages(
            frames.images,
            frames.times,
            question,
            notes=frames.notes,
            style=style,
            max_pixels=max_pixels,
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
            **asdict(self.time_range),
            "sampler": {"name": self.sampler.name, **self.sampler.settings},
            "sampler_class": class_path(self.sampler),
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

    def save(self, folder: str | os.PathLike[str], *, contact_sheet: bool = False) -> Path:
        """Write the frames and selection.json, in place of any selection saved there before.

        Args:
            folder: It is made if need be. Its other files are left alone.
            contact_sheet: Whether to write contact_sheet.jpg too, which shows the frames in a grid.

        Returns:
            The path of selection.json.

        Raises:
            InputError: It would overwrite a file that is no part of a saved selection.
            VideoError: The video's file has changed or gone since it was first read.
            OSError: The folder cannot be written.
        """
        record = self.to_dict()
        if self.curve:
            record["curve"] = {
                "label": self.curve.label,
                "indices": self.curve.indices.tolist(),
                "values": [float(f"{value:.5g}") for value in self.curve.values],
            }
        images = self.video.iter_images(self.indices)
        return export.save_selection(Path(folder), record, images, with_sheet=contact_sheet)

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, video: str | os.PathLike[str] | Video
    ) -> "Selection":
        """Open a selection that `save` wrote.

        It imports nothing that the file names. In place of a user's own sampler, it has one with
        the same `name` and `settings` that cannot pick.

        Args:
            folder: The folder that holds selection.json.
            video: The video that it was made from, as a path or a `Video`.

        Raises:
            InputError: selection.json is missing, damaged or of a later format, names a sampler
                that framesift lacks, or is of a video with another number of frames.
            VideoError: The file cannot be used as a video.
        """
        path = Path(folder, export.RECORD_NAME)
        record = _read_record(path)
        with _as_damage_to(path):
            frames = record["frames"]
            video_name = record["video"]
            sampler = _sampler_in(record)
            time_range = TimeRange(record["start_seconds"], record["end_seconds"])
            picks = _picks_in(record)
            shot_starts = list(record["shot_starts"])
            curve = _curve_in(record)

        video = _as_video(video)
        if len(video.timeline) != frames:
            raise InputError(
                f"{path} is of {video_name}, with {frames} frames; "
                f"{video.name} has {len(video.timeline)}"
            )
        return cls(video, sampler, picks, shot_starts, curve, time_range)


@contextmanager
def _as_damage_to(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong in taking its contents apart."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except KeyError as error:
        raise InputError(f"{path} is not a saved selection: it has no {error}") from error
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} is not a saved selection: {error}") from error


def _read_record(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    with _as_damage_to(path):
        record: dict[str, Any] = json.loads(content)
        version = record["version"]
    if version == 1:  # it had no range, and did not tell a user's sampler from framesift's
        return record | {"start_seconds": None, "end_seconds": None, "sampler_class": None}
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version!r}; "
            f"this framesift reads versions 1 to {FORMAT_VERSION}"
        )
    return record


def _sampler_in(record: dict[str, Any]) -> Sampler:
    options = dict(record["sampler"])
    name = options.pop("name")
    path = record["sampler_class"]
    is_listed = name in SAMPLERS and class_path(SAMPLERS[name]()) == path
    if path and not is_listed:
        return AbsentSampler(name=name, path=path, stored_settings=options)
    return configure(name).with_options(options)


def _picks_in(record: dict[str, Any]) -> list[Pick]:
    columns = [record[name] for name in ("indices", "reasons", "roles", "events")]
    if len({len(column) for column in columns}) > 1:
        raise ValueError("its indices, reasons, roles and events differ in number")
    picks = []
    for index, reason, role, event in zip(*columns, strict=True):
        if not isinstance(index, int) or not 0 <= index < record["frames"]:
            raise ValueError(f"{index!r} is not one of its frames")
        if event:
            event = Event(event["start_seconds"], event["end_seconds"], tuple(event["box"]))
        picks.append(Pick(index, reason, role, event))
    return picks


def _curve_in(record: dict[str, Any]) -> Curve | None:
    curve = record.get("curve")
    if not curve:
        return None
    return Curve(curve["label"], np.array(curve["indices"]), np.array(curve["values"]))
