"""Make the sample of docs/answers.md: part of a SynFlash benchmark, and videos that hide nothing.

    python -m benchmarks.answer_sample BENCHMARK OUT --clips DIR --images DIR --captions FILE

The clips, images and captions are those of BENCHMARK, which was built with `--part report`.
"""

import argparse
import json
import random
from itertools import chain
from pathlib import Path
from typing import Any

from framesift.synflash.benchmark import DATA_NAME
from framesift.synflash.library import CLIPS_PER_VIDEO, Library
from framesift.synflash.planned import PlannedVideo, steady_timeline
from framesift.synflash.questions import DISTRACTORS
from framesift.synflash.scenes import FPS, SIZE, Scene
from framesift.video import VideoFile

# The first videos of each kind are taken.
COUNTS = {
    "camouflage": 15,
    "high_saturation": 15,
    "curtain": 15,
    "pip": 15,
    "small_inset": 20,
    "text": 20,
    "clean": 20,
}
NOTHING = "nothing unexpected appears"

Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("out", type=Path)
    for name in "--clips", "--images", "--captions":
        parser.add_argument(name, type=Path, required=True)
    args = parser.parse_args()
    library = Library.from_folders(args.clips, args.images, captions=args.captions, part="report")
    lines = (args.benchmark / DATA_NAME).read_text().splitlines()
    known = {row["video"]: row for row in map(json.loads, lines)}

    args.out.mkdir(parents=True)
    rows = []
    # Kinds take turns, so that `evaluate --limit` takes a fair part.
    for number in range(max(COUNTS.values())):
        for kind in (kind for kind, count in COUNTS.items() if number < count):
            path = args.out / f"{kind}_{number:04d}.mp4"
            if kind == "clean":
                rows.append(write_clean_video(library, path))
            else:
                path.symlink_to((args.benchmark / path.name).resolve())
                rows.append(with_its_questions(known[path.name]))
    (args.out / DATA_NAME).write_text("".join(json.dumps(row) + "\n" for row in rows))


def with_its_questions(row: Row) -> Row:
    """Only the paper's patterns keep the question of order."""
    return row if row["family"] == "paper" else row | {"questions": row["questions"][:1]}


def write_clean_video(library: Library, path: Path) -> Row:
    """Join three clips as SynFlash does. Ask which scene is there, and what is hidden."""
    rng = random.Random(path.name)
    asked = rng.choice([clip for clip in library.clips if clip.name in library.captions])
    others = rng.sample([clip for clip in library.clips if clip != asked], CLIPS_PER_VIDEO - 1)
    clips = rng.sample([asked, *others], CLIPS_PER_VIDEO)
    scenes: list[Scene] = []
    for clip in clips:
        scenes.append(Scene.draw(VideoFile(clip), scenes[-1].frames.stop if scenes else 0, rng))
    pictures = chain.from_iterable(scene.pictures() for scene in scenes)
    PlannedVideo(steady_timeline(scenes[-1].frames.stop, FPS), SIZE, {}, pictures).write(path)

    def choice(task: str, question: str, answer: str, wrong: list[str]) -> Row:
        options = [answer, *rng.sample(wrong, DISTRACTORS)]
        rng.shuffle(options)
        return {"task": task, "question": question, "options": options, "answer": answer}

    absent = [clip.name for clip in library.clips if clip not in clips]
    captions = [library.captions[name] for name in absent if name in library.captions]
    labels = sorted(set(library.labels.values()))
    questions = [
        choice("scene", "Which scene is in the video?", library.captions[asked.name], captions),
        choice("nothing", "What unexpected object appears briefly?", NOTHING, labels),
    ]
    return {"video": path.name, "group": "clean", "family": "clean", "questions": questions}


if __name__ == "__main__":
    main()
