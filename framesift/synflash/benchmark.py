"""Building a seeded SynFlash benchmark."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..video import Timeline, VideoFile, write_h264
from .hiding import composite
from .kinds import KINDS
from .library import CLIPS_PER_VIDEO, Library
from .questions import anomaly_retrieval, near_labels, temporal_ordering
from .scenes import FPS, SIZE, Scene
from .script import Script

DATA_NAME = "data.jsonl"


def build_benchmark(
    library: Library, out: Path, counts: Mapping[str, int], *, seed: int = 0, questions: bool = True
) -> Iterator[dict[str, Any]]:
    """Write `counts[kind]` videos of each kind, and yield each one's row as it joins data.jsonl.

    A video depends only on the library, the seed, its kind and its number, so a smaller benchmark
    is part of a larger one, and a rerun makes only what is missing. Kinds take turns, so the first
    rows are a fair sample.
    """
    if unknown := counts.keys() - KINDS.keys():
        raise InputError(f"kind must be one of {', '.join(KINDS)}; got {min(unknown)!r}")
    data = out / DATA_NAME
    lines = data.read_text(encoding="utf-8").splitlines() if data.exists() else []
    written = {json.loads(line)["video"]: line for line in lines}
    near = near_labels(library.labels.values()) if questions else None
    open_clip = cache(VideoFile)  # a clip's times are read once
    out.mkdir(parents=True, exist_ok=True)
    for number in range(max(counts.values(), default=0)):
        for kind in (kind for kind, count in counts.items() if number < count):
            name = f"{kind}_{number:04d}.mp4"
            rng = random.Random(f"{seed} {name}")
            scenes = draw_scenes(map(open_clip, rng.sample(library.clips, CLIPS_PER_VIDEO)), rng)
            script = Script.draw(KINDS[kind], scenes, library, rng)
            row = {"video": name, "group": kind, "family": KINDS[kind].family, **truth(script)}
            if near:
                row["questions"] = draw_questions(script, near, library.captions)
            if name not in written:
                render(script, out / name, f"{seed} {name}")
                with data.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(row) + "\n")
            elif written[name] != json.dumps(row):
                raise InputError(f"{out} holds another benchmark; choose another folder")
            yield row


def draw_scenes(clips: Iterable[VideoFile], rng: random.Random) -> list[Scene]:
    scenes: list[Scene] = []
    for clip in clips:
        scenes.append(Scene.draw(clip, scenes[-1].frames.stop if scenes else 0, rng))
    return scenes


def render(script: Script, path: Path, seed: str) -> None:
    frames = script.scenes[-1].frames.stop
    background = chain.from_iterable(scene.pictures() for scene in script.scenes)
    pictures = composite(background, [*script.inserts, *script.blanks], seed)
    write_h264(path, pictures, Timeline(np.arange(frames) / FPS, frames / FPS), size=SIZE)


def truth(script: Script) -> dict[str, Any]:
    """Describe a video. An event runs from the time of its first frame to that of its last."""

    def seconds(first: int, last: int) -> list[float]:
        return [round(first / FPS, 6), round(last / FPS, 6)]

    hidden = [insert.truth(SIZE) for insert in script.inserts]
    return {
        "events": [seconds(h.frames[0], h.frames[-1]) for h in hidden],
        "clear_events": [seconds(h.clear_frames[0], h.clear_frames[-1]) for h in hidden],
        "inserts": [
            {"label": label, **asdict(h)} for label, h in zip(script.labels, hidden, strict=True)
        ],
        "scenes": [
            {"clip": scene.clip.name, "seconds": seconds(scene.frames[0], scene.frames[-1])}
            for scene in script.scenes
        ],
    }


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
