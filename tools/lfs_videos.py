"""Cut captioned multi-clip videos from openly licensed clips, to train LFS and to test it.

    python -m tools.lfs_videos --clips CLIPS --licences CLIPS.json --out work/lfs

The videos in OUT/tune and OUT/report share no clip. Each has three scenes and, inside one, a
second of a fourth clip. They are lossless at 1 fps, so a frame that recurs is embedded only once.
"""

import argparse
import json
import random
import re
from pathlib import Path

import numpy as np
from PIL import ImageOps

from framesift import Video, caption, select
from framesift.synflash.library import PARTS
from framesift.video import Timeline, find_videos, write_h264

PERMISSIVE = re.compile(r"MIT|Apache-2\.0|BSD(-\d-Clause)?|CC-BY-4\.0")
COUNTS = {"tune": 90, "report": 48}
SIZE, STILLS, SHORTEST_SCENE = (480, 320), 7, 3


def stills_and_caption(path):
    """Return a clip's middle seconds, and the first sentence that the model writes about them."""
    video = Video(path)
    seconds = min(STILLS, int(video.timeline.duration))
    times = (video.timeline.duration - seconds) / 2 + np.arange(seconds) + 0.5
    images = video.images(video.timeline.frame_at(times).tolist())
    stills = [np.array(ImageOps.fit(image, SIZE)) for image in images]
    picks = select(Video(stills, times=times), k=1, sampler="uniform")
    text = caption(picks, prompt="Describe this image in one sentence.", max_new_tokens=32).text
    return stills, text.partition(". ")[0].rstrip(".") + "."


def cut(clips, rng):
    """Return a video's frames and its caption."""
    *scenes, (insert, insert_caption) = rng.sample(clips, 4)
    frames, sentences, host = [], [], rng.randrange(len(scenes))
    for number, (stills, sentence) in enumerate(scenes):
        length = rng.randint(SHORTEST_SCENE, len(stills))
        shown = stills[(start := rng.randint(0, len(stills) - length)) : start + length]
        sentences.append(sentence)
        if number == host:
            shown.insert(rng.randrange(1, length), rng.choice(insert))
            sentences.append(f"For a moment: {insert_caption}")
        frames += shown
    return frames, " ".join(sentences)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clips", type=Path, required=True)
    parser.add_argument("--licences", type=Path, required=True, help="file, repository_licence")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    rows = json.loads(arguments.licences.read_bytes())
    allowed = {row["file"] for row in rows if PERMISSIVE.fullmatch(row["repository_licence"])}
    for part, count in COUNTS.items():
        paths = [path for path in find_videos(arguments.clips)[PARTS[part]] if path.name in allowed]
        clips = [stills_and_caption(path) for path in paths]
        folder = arguments.out / part
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(count):
            frames, text = cut(clips, random.Random(f"{part} {number}"))
            timeline = Timeline(np.arange(len(frames), dtype=float), len(frames))
            file = folder / f"{number:03d}.mp4"
            write_h264(file, frames, timeline, size=SIZE, preset="ultrafast", crf=0)
            file.with_suffix(".txt").write_text(text + "\n", encoding="utf-8")
        print(
            f"{folder}: {count} videos from {len(paths)} clips:",
            *(p.name for p in paths),
            flush=True,
        )


if __name__ == "__main__":
    main()
