"""Building a seeded SynFlash benchmark."""

import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..video import VideoFile
from .hiding import composite
from .kinds import KINDS
from .library import CLIPS_PER_VIDEO, Library
from .long import LONG_KINDS, Footage, draw_long_video
from .planned import PlannedVideo, steady_timeline
from .questions import anomaly_retrieval, near_labels, temporal_ordering
from .scenes import FPS, SIZE, Scene
from .script import Script

DATA_NAME = "data.jsonl"
FAMILIES = {name: kind.family for name, kind in KINDS.items()} | LONG_KINDS


def build_benchmark(
    library: Library, out: Path, counts: Mapping[str, int], *, seed: int = 0, questions: bool = True
) -> Iterator[dict[str, Any]]:
    """Write `counts[kind]` videos of each kind, and yield each one's row as it joins data.jsonl.

    A video depends only on the library, the seed, its kind and its number, so a smaller benchmark
    is part of a larger one, and a rerun makes only what is missing. Kinds take turns, so the first
    rows are a fair sample.
    """
    check_kinds(counts, library)
    data = out / DATA_NAME
    lines = data.read_text(encoding="utf-8").splitlines() if data.exists() else []
    written = {json.loads(line)["video"]: line for line in lines}
    asks_questions = questions and any(kind in KINDS for kind in counts)
    near = near_labels(library.labels.values()) if asks_questions else None
    open_clip = cache(VideoFile)  # a clip's times are read once
    footage = Footage(library)
    out.mkdir(parents=True, exist_ok=True)
    for number in range(max(counts.values(), default=0)):
        for kind in (kind for kind, count in counts.items() if number < count):
            name = f"{kind}_{number:04d}.mp4"
            if kind in LONG_KINDS:
                video = draw_long_video(kind, number, footage, random.Random(f"{seed} {name}"))
            else:
                video = draw_short_video(kind, library, open_clip, near, f"{seed} {name}")
            row = {"video": name, "group": kind, "family": FAMILIES[kind], **video.truth}
            if name not in written:
                video.write(out / name)
                with data.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(row) + "\n")
            elif written[name] != json.dumps(row):
                raise InputError(f"{out} holds another benchmark; choose another folder")
            yield row


def check_kinds(kinds: Iterable[str], library: Library) -> None:
    for kind in kinds:
        if kind not in FAMILIES:
            raise InputError(f"kind must be one of {', '.join(FAMILIES)}; got {kind!r}")
        if kind == "edited_flashes" and not library.edited:
            raise InputError("edited_flashes needs --edited, with a video for each part")


def draw_short_video(
    kind: str,
    library: Library,
    open_clip: Callable[[Path], VideoFile],
    near: Mapping[str, list[str]] | None,
    seed: str,
) -> PlannedVideo:
    rng = random.Random(seed)
    scenes = draw_scenes(map(open_clip, rng.sample(library.clips, CLIPS_PER_VIDEO)), rng)
    script = Script.draw(KINDS[kind], scenes, library, rng)
    timeline = steady_timeline(scenes[-1].frames.stop, FPS)
    truth = script.truth(timeline, SIZE)
    if near:
        truth["questions"] = draw_questions(script, near, library.captions)
    background = chain.from_iterable(scene.pictures() for scene in scenes)
    pictures = composite(background, [*script.inserts, *script.blanks], seed)
    return PlannedVideo(timeline, SIZE, truth, pictures)


def draw_scenes(clips: Iterable[VideoFile], rng: random.Random) -> list[Scene]:
    scenes: list[Scene] = []
    for clip in clips:
        scenes.append(Scene.draw(clip, scenes[-1].frames.stop if scenes else 0, rng))
    return scenes


def draw_questions(
    script: Script, near: Mapping[str, list[str]], captions: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Ask about the video's first insert: what it is and, given a captioned scene, when."""
    label, first = script.labels[0], script.inserts[0].first
    questions = [anomaly_retrieval(label, near[label], script.labels, script.rng)]
    names = [scene.clip.name for scene in script.scenes]
    if captioned := {n: captions[name] for n, name in enumerate(names) if name in captions}:
        scene = next(n for n, scene in enumerate(script.scenes) if first in scene.frames)
        questions.append(temporal_ordering(label, scene, captioned, script.rng))
    return questions
