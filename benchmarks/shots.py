"""Count the shots that 16 picks see in really edited video, taking TransNet's cuts as true.

    python -m benchmarks.shots FILM... --out WORK

It writes WORK/shots.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import framesift
from framesift.selectors import InfoShot

K = 16
SAMPLERS = {
    "sift": "sift",
    "uniform": "uniform",
    "vsumm": "vsumm",
    "infoshot": InfoShot(backbone="hsv"),
}


def measure(path):
    video = framesift.Video(path)
    is_transition = video.transitions() > 0
    cuts = 1 + np.flatnonzero(is_transition[:-1] & ~is_transition[1:])
    seen = {}
    for name, sampler in SAMPLERS.items():
        picks = framesift.select(video, k=K, sampler=sampler).indices
        seen[name] = len(np.unique(np.searchsorted(cuts, picks, side="right")))
    return {"video": path.name, "possible": min(K, len(cuts) + 1), "seen": seen}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("films", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    (arguments.out / "shots.json").write_text(json.dumps(list(map(measure, arguments.films))))


if __name__ == "__main__":
    main()
