"""Score uniform sampling on a HIVAU-70k annotation file, from its frame counts and no videos.

python -m benchmarks.hivau ucf_database_test.json
"""

import argparse
import json
from pathlib import Path

import numpy as np

from framesift import Video, select
from framesift.evaluation import SamplerResults, read_items
from framesift.evaluation.report import markdown_table
from framesift.evaluation.runner import measure


def blank_video(frames, fps):
    pixels = np.broadcast_to(np.uint8(0), (frames, 2, 2, 3))
    return Video(pixels, times=np.arange(frames) / fps)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("annotations", type=Path)
    path = parser.parse_args().annotations
    annotations, items = json.loads(path.read_bytes()), read_items(path, layout="hivau")
    rows = []
    for item in items:
        facts = annotations[item.video]
        picks = select(blank_video(facts["n_frames"], facts["fps"]), fps=0.1, sampler="uniform")
        rows.append({"video": item.video, "weight": 1, **measure(item, picks, None)})
    scores, events = SamplerResults(rows), sum(len(item.events) for item in items)
    cells = "Uniform", len(items), events, scores.recall(), scores.complete_coverage()
    header = ["0.1 fps", "Videos", "Events", "Event recall", "Complete coverage"]
    print(markdown_table([header, [str(cell) for cell in cells]]))


if __name__ == "__main__":
    main()
