"""Measure how `find_events` ranks hidden inserts, and how often it calls what is not there.

    python -m benchmarks.events WORK/all WORK/long --untouched FILM... --out WORK

It writes WORK/events.json: each video's events by score, with the insert that each one shows.
"""

import argparse
import json
from pathlib import Path

import framesift
from framesift.evaluation.metrics import events_hit
from framesift.synflash.benchmark import DATA_NAME

WITHOUT_INSERTS = ("lecture", "edit", "fixed_camera")


def measure(path, group, family, spans):
    video = framesift.Video(path)
    events = []
    for event in framesift.find_events(video, min_score=0):
        hits = events_hit(spans, [event.seconds])
        events.append({"score": event.score, "insert": hits.index(True) if any(hits) else None})
    facts = {"video": path.name, "group": group, "family": family, "inserts": len(spans)}
    return {**facts, "seconds": video.timeline.duration, "events": events}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("benchmarks", type=Path, nargs="+")
    parser.add_argument("--untouched", type=Path, nargs="+", default=[], help="edited footage")
    parser.add_argument("--limit", type=int, help="the first so many videos of each benchmark")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    videos = [measure(path, "untouched", "untouched", []) for path in arguments.untouched]
    for folder in arguments.benchmarks:
        lines = (folder / DATA_NAME).read_bytes().splitlines()[: arguments.limit]
        for row in map(json.loads, lines):
            if row["group"] not in WITHOUT_INSERTS:
                path = folder / row["video"]
                videos.append(measure(path, row["group"], row["family"], row["events"]))
    (arguments.out / "events.json").write_text(json.dumps(videos))


if __name__ == "__main__":
    main()
