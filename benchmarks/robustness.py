"""Run Sift on real clips as they are, and at other frame rates and shapes with an inset in each.

    python -m benchmarks.robustness --clips CLIPS --images IMAGES --out WORK

It uses the reporting half of the library, and writes WORK/robustness.json.
"""

import argparse
import json
import random
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import framesift
from framesift.synflash import Library
from framesift.synflash.inserts import Insert, composite
from framesift.synflash.patterns import Content
from framesift.synflash.pictures import open_picture

WIDE, TALL = (320, 180), (180, 320)
SECONDS, INSERT_SECONDS = 10, 0.2
FORMS = ("10 fps", "24 fps", "60 fps", "variable rate", "vertical", "letterboxed")


def reshape(frames, timeline, form, rng):
    """Return a clip's pictures in one form, their times, and the part that holds the picture."""
    rate = int(form.split()[0]) if form.endswith("fps") else 24
    times = np.arange(int(min(timeline.duration, SECONDS) * rate)) / rate
    if form == "variable rate":
        times = times[[index == 0 or rng.random() < 0.6 for index in range(len(times))]]
    pictures = [frames[index] for index in timeline.frame_at(times)]
    if form == "vertical":
        return [cv2.resize(picture[:, 109:211], TALL) for picture in pictures], times, (0, 0, *TALL)
    if form == "letterboxed":
        return [np.pad(p, [(70, 70), (0, 0), (0, 0)]) for p in pictures], times, (0, 70, 320, 250)
    return pictures, times, (0, 0, *WIDE)


def sift_catches_an_inset(frames, timeline, form, picture, seed):
    rng = random.Random(seed)  # the same moment in every form
    start = rng.uniform(0.3, min(timeline.duration, SECONDS) - 0.6)
    pictures, times, region = reshape(frames, timeline, form, rng)
    first, stop = np.searchsorted(times, [start, start + INSERT_SECONDS]).tolist()
    span = range(first, max(stop, first + 1))
    insert = Insert.plan("pip", Content(picture), span, region, random.Random(seed))
    video = framesift.Video(list(composite(pictures, [insert], seed)), times=times)
    return insert.truth(video.header.size).is_caught_by(framesift.select(video, fps=0.5).indices)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in "--clips", "--images", "--out":
        parser.add_argument(name, type=Path, required=True)
    arguments = parser.parse_args()
    library = Library.from_folders(arguments.clips, arguments.images, part="report")
    clean, caught = [], {form: [] for form in FORMS}
    for clip, picture in zip(library.clips, library.labels, strict=False):
        picks = framesift.select(clip, fps=0.5)
        video, timeline = picks.video, picks.video.timeline
        clean.append(
            {
                "clip": clip.name,
                "seconds": timeline.duration,
                "roles": [pick.role for pick in picks.picks],
                "indices": picks.indices,
            }
        )
        used = islice(video.source.frames(), int(timeline.frame_at(SECONDS)) + 1)
        frames = [frame.pixels(WIDE) for frame in used]
        for form in FORMS:
            inset = open_picture(picture)
            caught[form].append(sift_catches_an_inset(frames, timeline, form, inset, clip.name))
    (arguments.out / "robustness.json").write_text(json.dumps({"clean": clean, "caught": caught}))


if __name__ == "__main__":
    main()
