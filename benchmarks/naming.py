"""Count the insets and lines of text that a model names unaided, with close-ups and without.

    python -m benchmarks.naming SAMPLE --limit 100

An answer names a thing if it holds the last word of its label, such as "terrier" or "clock".
"""

import argparse
import json
import re
from pathlib import Path

from framesift import select
from framesift.evaluation import Rate
from framesift.evaluation.rates import Tally
from framesift.synflash.benchmark import DATA_NAME
from framesift.vlm import Request, load_model

KINDS = "pip", "small_inset", "text"
QUESTION = "What appears briefly?"
FRAMES = 4
ANSWER_TOKENS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sample", type=Path)
    parser.add_argument("--limit", type=int, help="look only among the first N videos")
    parser.add_argument("--model")
    args = parser.parse_args()
    model = load_model(args.model)
    lines = (args.sample / DATA_NAME).read_text().splitlines()[: args.limit]

    tallies: dict[bool, list[tuple[str, Tally]]] = {False: [], True: []}
    for row in map(json.loads, lines):
        if row["group"] not in KINDS:
            continue
        picks = select(args.sample / row["video"], k=FRAMES)
        label = row["inserts"][0]["label"]
        requests = [Request.about(picks, QUESTION, close_ups=each) for each in tallies]
        *_, last = model.stream(requests, max_new_tokens=ANSWER_TOKENS)
        for close_ups, answer in zip(tallies, last.answers, strict=True):
            is_named = names(answer.text, label)
            tallies[close_ups].append((row["video"], Tally(is_named, 1)))
            print(row["video"], label, close_ups, is_named, repr(answer.text), sep="\t")

    without, with_them = map(Rate.pooled, tallies.values())
    assert without and with_them
    print(
        f"Named without close-ups: {without}. With: {with_them}. Gain: {with_them.minus(without)}"
    )


def names(answer: str, label: str) -> bool:
    return bool(re.search(rf"\b{re.escape(label.split()[-1])}s?\b", answer, re.IGNORECASE))


if __name__ == "__main__":
    main()
