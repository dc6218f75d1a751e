"""Drawing what one benchmark video hides, and when."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL import Image

from ..errors import InputError
from .hiding import Insert, open_picture
from .kinds import Kind
from .library import Library
from .patterns import Content
from .scenes import FPS, Scene

CLEARANCE_FRAMES = FPS // 2  # between two flashes, so that each is an event of its own
DECOY_COLOURS = ("white", "black", "white", "black", "gray", "red", "blue", "lime")
DECOY_FRAMES = (1, 4)
SLOGANS = ("{} for sale, call now", "Buy a {} today", "Free {}: link in bio")


@dataclass
class Script:
    """The inserts of one video, with their labels, and the blank frames that distract from them."""

    scenes: Sequence[Scene]
    rng: random.Random
    inserts: list[Insert] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    blanks: list[Insert] = field(default_factory=list)

    @classmethod
    def draw(
        cls, kind: Kind, scenes: Sequence[Scene], library: Library, rng: random.Random
    ) -> "Script":
        script = cls(scenes, rng)
        pictures = list(library.labels)
        for picture in rng.sample(pictures, min(rng.randint(*kind.inserts), len(pictures))):
            label = library.labels[picture]
            content = Content(open_picture(picture), rng.choice(SLOGANS).format(label))
            scene, frames = script._free_frames(rng.randint(*kind.frames), at_cut=kind.at_cut)
            pattern = rng.choice(kind.patterns)
            script.inserts.append(Insert.plan(pattern, content, frames, scene.region, rng))
            script.labels.append(label)
            if rng.random() < kind.blackout_chance:
                for index in frames.start - 1, frames.stop:
                    script._add_blank(scene, range(index, index + 1), "black")
        for _ in range(rng.randint(*kind.decoys)):
            scene, frames = script._free_frames(rng.randint(*DECOY_FRAMES))
            script._add_blank(scene, frames, rng.choice(DECOY_COLOURS))
        return script

    def _add_blank(self, scene: Scene, frames: range, colour: str) -> None:
        content = Content(Image.new("RGB", (1, 1), colour))
        self.blanks.append(Insert.plan("cut", content, frames, scene.region, self.rng))

    def _free_frames(self, length: int, *, at_cut: bool = False) -> tuple[Scene, range]:
        """Draw a scene, then a place inside it that is clear of all other flashes."""
        taken = {
            index
            for other in (*self.inserts, *self.blanks)
            for index in range(
                other.first - CLEARANCE_FRAMES - length,
                other.first + len(other.effect.shown) + CLEARANCE_FRAMES,
            )
        }
        scenes = self.scenes[1:] if at_cut else self.scenes
        for scene in self.rng.sample(scenes, len(scenes)):
            starts = scene.frames[:1] if at_cut else scene.frames[1:-length]
            if free := [start for start in starts if start not in taken]:
                first = self.rng.choice(free)
                return scene, range(first, first + length)
        names = ", ".join(scene.clip.name for scene in self.scenes)
        raise InputError(f"{names} are too short to hold the flashes; use clips of 3 s or more")
