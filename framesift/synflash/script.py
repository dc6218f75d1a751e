"""Drawing what one benchmark video hides, and when."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from ..errors import InputError
from ..video import Pixels, Size, Timeline, VideoFile
from .inserts import Insert, composite
from .kinds import Kind
from .library import Library
from .patterns import Content, Rect
from .pictures import open_picture
from .scenes import FPS

CLEARANCE_FRAMES = FPS // 2  # between two flashes, so that each is an event of its own
DECOY_COLOURS = ("white", "black", "white", "black", "gray", "red", "blue", "lime")
DECOY_FRAMES = (1, 4)
SLOGANS = ("{} for sale, call now", "Buy a {} today", "Free {}: link in bio")


class Backdrop(Protocol):
    """What a script needs to know of a scene, in a short video or a long one."""

    @property
    def clip(self) -> VideoFile: ...

    @property
    def frames(self) -> range:
        """The frames of the benchmark video that it fills."""

    @property
    def region(self) -> Rect:
        """The part of the frame that is not black bars."""


@dataclass
class Script:
    """The inserts of one video, with their labels, and the blank frames that distract from them."""

    scenes: Sequence[Backdrop]
    rng: random.Random
    inserts: list[Insert] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    blanks: list[Insert] = field(default_factory=list)

    @classmethod
    def draw(
        cls, kind: Kind, scenes: Sequence[Backdrop], library: Library, rng: random.Random
    ) -> "Script":
        """Draw all that a short video of this kind hides.

        Raises:
            InputError: The scenes have no room for it, or a picture cannot be read.
        """
        script = cls(scenes, rng)
        for picture in library.draw_pictures(rng.randint(*kind.inserts), rng):
            script.add_insert(kind, picture, library.labels[picture])
        script.add_decoys(kind)
        return script

    def add_insert(self, kind: Kind, picture: Path, label: str) -> None:
        """Hide a picture in one of the kind's patterns, clear of all that is hidden already."""
        rng = self.rng
        content = Content(open_picture(picture), rng.choice(SLOGANS).format(label))
        scene, frames = self._free_frames(rng.randint(*kind.frames), at_cut=kind.at_cut)
        pattern = rng.choice(kind.patterns)
        self.inserts.append(Insert.plan(pattern, content, frames, scene.region, rng))
        self.labels.append(label)
        if rng.random() < kind.blackout_chance:
            for index in frames.start - 1, frames.stop:
                self._add_blank(scene, range(index, index + 1), "black")

    def add_decoys(self, kind: Kind) -> None:
        """Add the kind's flashes of plain colour, which are not scored."""
        for _ in range(self.rng.randint(*kind.decoys)):
            scene, frames = self._free_frames(self.rng.randint(*DECOY_FRAMES))
            self._add_blank(scene, frames, self.rng.choice(DECOY_COLOURS))

    def truth(self, timeline: Timeline, size: Size) -> dict[str, Any]:
        """Describe the video for data.jsonl."""
        hidden = [insert.truth(size) for insert in self.inserts]
        return {
            "events": [span_seconds(each.frames, timeline) for each in hidden],
            "clear_events": [span_seconds(each.clear_frames, timeline) for each in hidden],
            "inserts": [
                {"label": label, **asdict(each)}
                for label, each in zip(self.labels, hidden, strict=True)
            ],
            "scenes": describe_scenes(self.scenes, timeline),
        }

    def paint(self, background: Iterable[Pixels], seed: str) -> Iterator[Pixels]:
        """Yield the video's frames. `seed` colours any flickering border.

        Raises:
            InputError: An insert cannot be seen, so that its truth would be false.
        """
        return composite(self._checked(background), [*self.inserts, *self.blanks], seed)

    def _checked(self, background: Iterable[Pixels]) -> Iterator[Pixels]:
        for index, frame in enumerate(background):
            for insert, label in zip(self.inserts, self.labels, strict=True):
                is_its_middle = index == insert.frames[len(insert.frames) // 2]
                if is_its_middle and not insert.is_visible_on(frame, index):
                    clip = next(scene.clip for scene in self.scenes if index in scene.frames)
                    raise InputError(
                        f"the picture of {label!r} cannot be seen over {clip.name}, which looks "
                        "just like it; remove that picture, or use another --seed"
                    )
            yield frame

    def _add_blank(self, scene: Backdrop, frames: range, colour: str) -> None:
        content = Content(Image.new("RGB", (1, 1), colour))
        self.blanks.append(Insert.plan("cut", content, frames, scene.region, self.rng))

    def _free_frames(self, length: int, *, at_cut: bool = False) -> tuple[Backdrop, range]:
        """Draw a scene, then a place inside it that is clear of all other flashes.

        Beside a flash on frames 100 to 102, one of 5 frames may start before 83 or from 115.
        """
        taken = {
            index
            for other in (*self.inserts, *self.blanks)
            for index in range(
                other.first - CLEARANCE_FRAMES - length,
                other.frames.stop + CLEARANCE_FRAMES,
            )
        }
        scenes = self.scenes[1:] if at_cut else self.scenes
        for scene in self.rng.sample(scenes, len(scenes)):
            starts = scene.frames[:1] if at_cut else scene.frames[1:-length]
            free = [start for start in starts if start not in taken]
            if free:
                first = self.rng.choice(free)
                return scene, range(first, first + length)
        names = ", ".join(dict.fromkeys(scene.clip.name for scene in self.scenes))
        raise InputError(
            f"the shots of {names} are too short to hold the flashes; use some of 3 s or more"
        )


def span_seconds(frames: Sequence[int], timeline: Timeline) -> list[float]:
    """Return the times of the first and the last of some frames."""
    return [round(float(timeline.times[index]), 6) for index in (frames[0], frames[-1])]


def describe_scenes(scenes: Sequence[Backdrop], timeline: Timeline) -> list[dict[str, Any]]:
    """Give each scene's clip and span, for data.jsonl."""
    return [
        {"clip": scene.clip.name, "seconds": span_seconds(scene.frames, timeline)}
        for scene in scenes
    ]
