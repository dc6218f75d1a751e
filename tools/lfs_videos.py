"""Cut captioned videos of a minute or more from short clips, to train LFS and test it.

    python -m tools.lfs_videos --clips CLIPS --licences CLIPS.json --out work/lfs

A video has scenes of uneven length, with empty, dark or blurred stretches around them. Beside
NAME.mp4 are its caption, NAME.txt, and what each second shows, NAME.json. A clip gives only four
distinct frames, and the videos are lossless at 1 fps, so the networks have few frames to encode.

The parts in OUT share no clip. Only "comparison" is cut from clips that are not openly licensed:
no checkpoint is ever trained on those, so it is fair to any two.
"""

import argparse
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from framesift import Video, caption, select
from framesift.synflash.library import PARTS
from framesift.video import Pixels, Timeline, find_videos, write_h264

PERMISSIVE = re.compile(r"MIT|Apache-2\.0|BSD(-\d-Clause)?|CC-BY-4\.0")
VIDEO_COUNTS = {"train": 100, "validation": 16, "comparison": 16, "report": 48}
OPEN_PARTS = ("train", "validation", "report")
SIZE = (480, 320)
STILL_SECONDS = (-1, 1)  # from the middle of a clip
EMPTY_COLOURS = ("black", "white", "gray", "navy", "tan")

SHORTEST_VIDEO_SECONDS = 60
SCENE_COUNTS = (4, 5, 6)
SCENE_SECONDS = (2, 3, 4, 6, 9, 14, 20)
SPOILT_SECONDS = (0, 0, 2, 3, 4, 5, 6, 8)  # on each side of a scene
SPOILT_LOOKS = ("empty", "dark", "blurred")


@dataclass(frozen=True)
class Clip:
    """A clip's frames for each look, and a model's sentence about it."""

    name: str
    frames: dict[str, list[Pixels]]
    sentence: str


@dataclass(frozen=True)
class Stretch:
    """Some seconds of one clip, which are clear or have one of the spoilt looks."""

    clip: Clip
    look: str
    seconds: int


def split_clips(folder, licences):
    """Return each part's clips. The report's are the openly licensed ones of SynFlash's report."""
    rows = json.loads(licences.read_bytes())
    allowed = {row["file"] for row in rows if PERMISSIVE.fullmatch(row["repository_licence"])}
    paths = find_videos(folder)
    tune = [path for path in paths[PARTS["tune"]] if path.name in allowed]
    restricted = [path for path in paths[PARTS["tune"]] if path.name not in allowed]
    validation = tune[::4]
    return {
        "train": [path for path in tune if path not in validation],
        "validation": validation,
        "comparison": restricted[::3],
        "report": [path for path in paths[PARTS["report"]] if path.name in allowed],
    }


def read_clip(path):
    video = Video(path)
    times = video.timeline.duration / 2 + np.array(STILL_SECONDS)
    images = video.images(video.timeline.frame_at(times).tolist())
    stills = [ImageOps.fit(image, SIZE) for image in images]
    return Clip(path.name, looks(stills, random.Random(path.name)), describe(stills[0]))


def looks(stills, rng):
    """Return the frames that a clip shows when it is clear, and when it is spoilt in each way."""
    images = {
        "clear": stills,
        "empty": [Image.new("RGB", SIZE, rng.choice(EMPTY_COLOURS))],
        "dark": [ImageEnhance.Brightness(stills[0]).enhance(rng.uniform(0.02, 0.08))],
        "blurred": [stills[-1].filter(ImageFilter.GaussianBlur(rng.uniform(10, 24)))],
    }
    return {look: [np.array(image) for image in each] for look, each in images.items()}


def describe(still):
    """Return the first sentence that the default model writes about a frame."""
    picks = select(Video([still], times=[0]), k=1, sampler="uniform")
    text = caption(picks, prompt="Describe this image in one sentence.", max_new_tokens=24).text
    return text.partition(". ")[0].rstrip(".") + "."


def draw_stretches(clips, rng):
    """Return a video's stretches in order. A video that comes out too short is drawn again."""
    while True:
        stretches = []
        for clip in rng.sample(clips, rng.choice(SCENE_COUNTS)):
            stretches += [
                Stretch(clip, rng.choice(SPOILT_LOOKS), rng.choice(SPOILT_SECONDS)),
                Stretch(clip, "clear", rng.choice(SCENE_SECONDS)),
                Stretch(clip, rng.choice(SPOILT_LOOKS), rng.choice(SPOILT_SECONDS)),
            ]
        if sum(stretch.seconds for stretch in stretches) >= SHORTEST_VIDEO_SECONDS:
            return stretches


def write_video(file, stretches, rng):
    """Write a video, with its caption and what each second shows beside it."""
    seconds = [stretch for stretch in stretches for _ in range(stretch.seconds)]
    frames = [rng.choice(second.clip.frames[second.look]) for second in seconds]
    timeline = Timeline(np.arange(len(frames), dtype=float), len(frames))
    write_h264(file, frames, timeline, size=SIZE, preset="ultrafast", crf=0)

    sentences = [stretch.clip.sentence for stretch in stretches if stretch.look == "clear"]
    file.with_suffix(".txt").write_text(" ".join(sentences) + "\n", encoding="utf-8")
    shown = [{"clip": second.clip.name, "look": second.look} for second in seconds]
    file.with_suffix(".json").write_text(json.dumps(shown) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clips", type=Path, required=True)
    parser.add_argument("--licences", type=Path, required=True, help="file, repository_licence")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=VIDEO_COUNTS, default=OPEN_PARTS)
    arguments = parser.parse_args()
    paths = split_clips(arguments.clips, arguments.licences)
    for part in arguments.parts:
        clips = [read_clip(path) for path in paths[part]]
        folder = arguments.out / part
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(VIDEO_COUNTS[part]):
            rng = random.Random(f"{part} {number}")
            write_video(folder / f"{number:03d}.mp4", draw_stretches(clips, rng), rng)
        names = " ".join(clip.name for clip in clips)
        print(f"{folder}: {VIDEO_COUNTS[part]} videos from {len(clips)} clips: {names}", flush=True)


if __name__ == "__main__":
    main()
