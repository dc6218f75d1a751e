"""Fit the weights of Sift's clues on the tuning half of a library of clips and pictures.

    python -m tools.fit_sift --clips CLIPS --images IMAGES

It prints two lines for framesift/analysis/events/evidence.py. The videos are made in memory at the
scan's size, a fifth of them at 12 fps and a tenth with inserts of up to 0.8 s.
"""

import argparse
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from framesift.analysis.events.evidence import Clues
from framesift.analysis.events.transients import TransientFinder
from framesift.analysis.thumbnails import make_thumbnails
from framesift.synflash import KINDS, Library
from framesift.synflash.inserts import composite
from framesift.synflash.scenes import FPS, LONGEST_SCENE_FRAMES, Scene
from framesift.synflash.script import Script
from framesift.video import Downscaled, Timeline, VideoFile

SIZE = (256, 192)
VIDEOS = {"paper": 60, "harder": 40, "extra": 20}


@cache
def footage(clip):
    """Return the first 20 s of a clip as a scene, with its pictures."""
    video = VideoFile(clip)
    scene = Scene(video, 0, range(min(int(video.timeline.duration * FPS), 20 * FPS)), SIZE)
    return scene, list(scene.pictures())


def examples(library, name, number):
    """Yield the clues of each suspect in one video, and whether it is an insert."""
    rng, kind, step = random.Random(f"{name} {number}"), KINDS[name], 1
    if number % 5 == 4 and not kind.decoys[0] and kind.inserts == (1, 1):
        kind, step = replace(kind, frames=(1, 3)), 2
    elif number % 10 == 3 and kind.inserts == (1, 1):
        kind = replace(kind, frames=(8, 20))
    scenes, pictures = [], []
    for scene, frames in map(footage, rng.sample(library.clips, 3)):
        start = rng.randint(0, max(0, len(frames) - LONGEST_SCENE_FRAMES))
        stretch = frames[start : start + LONGEST_SCENE_FRAMES : step]
        scenes.append(replace(scene, frames=range(len(pictures), len(pictures) + len(stretch))))
        pictures += stretch
    script = Script.draw(kind, scenes, library, rng)
    truths = [insert.truth(SIZE).frames for insert in script.inserts]

    edges, finder = np.arange(len(pictures) + 1) * step / FPS, TransientFinder()
    painted = composite(pictures, [*script.inserts, *script.blanks], str(number))
    finder.add(make_thumbnails([Downscaled.of(picture) for picture in painted]), edges[:-1])
    finder.finish(Timeline(edges[:-1], edges[-1]))
    for found in (found for found in finder.examined if not found.is_blank):
        touched = [t for t in truths if found.first <= t.stop and found.last >= t.start - 1]
        exact = any(abs(found.first - t[0]) <= 1 and abs(found.last - t[-1]) <= 1 for t in touched)
        if exact or not touched:  # one that holds only part of an insert is neither
            yield found.clues, exact


def logistic_regression(clues, labels):
    """Return the weights and the bias, by Newton's method with a unit ridge on the weights."""
    inputs = np.column_stack([clues, np.ones(len(clues))])
    weights, ridge = np.zeros(inputs.shape[1]), np.diag([1.0] * len(Clues._fields) + [0.0])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + ridge
        weights -= np.linalg.solve(curvature, inputs.T @ (chances - labels) + ridge @ weights)
    return weights.round(1).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clips", type=Path, required=True)
    parser.add_argument("--images", type=Path, required=True)
    arguments = parser.parse_args()
    library = Library.from_folders(arguments.clips, arguments.images, part="tune")
    rows = [
        row
        for name, kind in KINDS.items()
        for number in range(VIDEOS[kind.family])
        for row in examples(library, name, number)
    ]
    clues, labels = map(np.array, zip(*rows, strict=True))
    *weights, bias = logistic_regression(clues, labels)
    print(f"# {labels.sum()} inserts among {len(labels)} suspects")
    print(f"WEIGHTS = {Clues(*weights)}\nBIAS = {bias}")


if __name__ == "__main__":
    main()
