"""Make a data set of queries from SynFlash. Each describes one thing, whose span is the event.

    python -m tools.queries BENCHMARK --captions CAPTIONS

A scene is described by its clip's caption, a slide by its title, and anything else by its label.
"""

import argparse
import json
import random
from pathlib import Path

from framesift.synflash.benchmark import DATA_NAME
from framesift.synflash.library import read_captions


def described(row, captions):
    """Return a query and a span for each thing in a video that can be put into words."""
    if row["group"] == "lecture":
        queries = [f'a slide with the title "{slide["label"]}"' for slide in row["slides"]]
    elif row["group"] in ("fixed_camera", "lingering"):
        queries = [f"a {thing['label']}" for thing in row.get("passers") or row["inserts"]]
    else:
        return [(captions[s["clip"]], s["seconds"]) for s in row["scenes"] if s["clip"] in captions]
    return list(zip(queries, row["events"], strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("--captions", type=Path, required=True)
    parser.add_argument("--limit", type=int, help="the first so many videos")
    parser.add_argument("--each", type=int, default=1, help="queries for each video")
    arguments = parser.parse_args()
    captions = read_captions(arguments.captions)
    lines = (arguments.benchmark / DATA_NAME).read_bytes().splitlines()[: arguments.limit]
    with (arguments.benchmark / "queries.jsonl").open("w", encoding="utf-8") as out:
        for row in map(json.loads, lines):
            things = described(row, captions) if row["family"] != "long flashes" else []
            random_source = random.Random(row["video"])
            for _ in range(min(arguments.each, len(things))):
                query, span = random_source.choice(things)
                things.remove((query, span))
                asked = {"query": query, "events": [span], "group": row["group"]}
                print(json.dumps({"video": row["video"], **asked}), file=out)


if __name__ == "__main__":
    main()
