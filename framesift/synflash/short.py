"""Planning a short video: three clips, the flashes in them, and questions about the first flash."""

import random
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

from ..video import VideoFile
from .kinds import Kind
from .library import CLIPS_PER_VIDEO, Library
from .planned import PlannedVideo, steady_timeline
from .questions import anomaly_retrieval, nearest_labels, temporal_ordering
from .scenes import FPS, SIZE, Scene
from .script import Script


class ShortVideos:
    """Plans short videos from a library. Each clip's times are read once, and SigLIP runs once."""

    def __init__(self, library: Library, *, questions: bool) -> None:
        self._library = library
        self._has_questions = questions
        self._open_clip = cache(VideoFile)

    def draw(self, kind: Kind, seed: str) -> PlannedVideo:
        """Plan the video of this kind that the seed stands for."""
        rng = random.Random(seed)
        scenes = self._draw_scenes(rng)
        script = Script.draw(kind, scenes, self._library, rng)
        timeline = steady_timeline(scenes[-1].frames.stop, FPS)
        truth = script.truth(timeline, SIZE)
        if self._has_questions:
            truth["questions"] = self._draw_questions(script)
        background = chain.from_iterable(scene.pictures() for scene in scenes)
        return PlannedVideo(timeline, SIZE, truth, script.paint(background, seed))

    @cached_property
    def _nearest_labels(self) -> Mapping[str, Sequence[str]]:
        return nearest_labels(self._library.labels.values())

    def _draw_scenes(self, rng: random.Random) -> list[Scene]:
        scenes = []
        first = 0
        for path in rng.sample(self._library.clips, CLIPS_PER_VIDEO):
            scene = Scene.draw(self._open_clip(path), first, rng)
            scenes.append(scene)
            first = scene.frames.stop
        return scenes

    def _draw_questions(self, script: Script) -> list[dict[str, Any]]:
        """Ask about the video's first insert: what it is and, given a captioned scene, when."""
        label = script.labels[0]
        nearest = self._nearest_labels[label]
        questions = [anomaly_retrieval(label, nearest, script.labels, script.rng)]
        captions = {
            number: self._library.captions[scene.clip.name]
            for number, scene in enumerate(script.scenes)
            if scene.clip.name in self._library.captions
        }
        if captions:
            holds_insert = [script.inserts[0].first in scene.frames for scene in script.scenes]
            its_scene = holds_insert.index(True)
            questions.append(temporal_ordering(label, its_scene, captions, script.rng))
        return questions
