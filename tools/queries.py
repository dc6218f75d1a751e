"""Make a data set of queries from SynFlash: a scene's caption is the query, and its span the event.

python -m tools.queries work/sixty --captions CAPTIONS
"""

import argparse
import json
import random
from pathlib import Path

from framesift.synflash.benchmark import DATA_NAME
from framesift.synflash.library import read_captions


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("--captions", type=Path, required=True)
    arguments = parser.parse_args()
    captions = read_captions(arguments.captions)
    with (arguments.benchmark / "queries.jsonl").open("w", encoding="utf-8") as out:
        for row in map(json.loads, (arguments.benchmark / DATA_NAME).read_bytes().splitlines()):
            if scenes := [scene for scene in row["scenes"] if scene["clip"] in captions]:
                scene = random.Random(row["video"]).choice(scenes)
                asked = {"query": captions[scene["clip"]], "events": [scene["seconds"]]}
                print(json.dumps({"video": row["video"], **asked}), file=out)


if __name__ == "__main__":
    main()
