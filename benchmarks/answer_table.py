"""Print the tables of docs/answers.md, and write the first of them as the page's JSON.

    python -m benchmarks.answer_table SIFT_RUN UNIFORM_RUN OUT.json

The runs are `framesift evaluate`'s, on the sample of `benchmarks.answer_sample`. They may be one.
"""

import argparse
import json
from pathlib import Path

from framesift.evaluation import Rate, Run, SamplerResults
from framesift.evaluation.report import markdown_table

BUDGET = "K=4"
PAPER = "camouflage", "high_saturation", "curtain", "pip"
# Each measure's kinds of video, and its task.
MEASURES = {
    "Paper's patterns": (PAPER, "anomaly_retrieval"),
    "Insets": (("pip", "small_inset"), "anomaly_retrieval"),
    "Line of text": (("text",), "anomaly_retrieval"),
    "Insets and text": (("pip", "small_inset", "text"), "anomaly_retrieval"),
    "All that is hidden": ((*PAPER, "small_inset", "text"), "anomaly_retrieval"),
    "Temporal ordering": (PAPER, "temporal_ordering"),
    "Nothing hidden: the scene": (("clean",), "scene"),
    "Nothing hidden: says so": (("clean",), "nothing"),
}
ON_THE_PAGE = "Paper's patterns", "Insets", "Line of text", "Temporal ordering"
SCORINGS = {"by likelihood": True, "as written": False}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in "sift_run", "uniform_run", "out":
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    sift = read(args.sift_run, "sift")
    without = sift.without_close_ups() or sift
    uniform = read(args.uniform_run, "uniform")
    for scoring, by_likelihood in SCORINGS.items():
        table = comparison(uniform, without, sift, by_likelihood)
        print(f"{scoring.capitalize()}\n\n{markdown_table(table)}\n")
    args.out.write_text(json.dumps(page_table(uniform, without, sift), indent=1) + "\n")


def read(folder: Path, sampler: str) -> SamplerResults:
    return SamplerResults.of(Run.open(folder).successes().values(), sampler, BUDGET)


def accuracy(results: SamplerResults, measure: str, by_likelihood: bool) -> Rate:
    kinds, task = MEASURES[measure]
    rows = [row for row in results.rows if row["group"] in kinds]
    rate = SamplerResults(rows).accuracy(task, by_likelihood=by_likelihood)
    assert rate, f"the run has no answers for {measure}"
    return rate


def comparison(
    uniform: SamplerResults, without: SamplerResults, sift: SamplerResults, by_likelihood: bool
) -> list[list[str]]:
    """Uniform's run may be the shorter. The gain from picking is then on its videos alone."""
    videos = {row["video"] for row in uniform.rows}
    paired = SamplerResults([row for row in without.rows if row["video"] in videos])
    table = [["", "Questions", "Uniform", "Sift", "With close-ups", "From picking", "From showing"]]
    for measure in MEASURES:
        even, plain, plain_paired, shown = (
            accuracy(each, measure, by_likelihood) for each in (uniform, without, paired, sift)
        )
        counts = dict.fromkeys(f"{rate.trials:.0f}" for rate in (even, shown))
        cells = even, plain, shown, plain_paired.minus(even), shown.minus(plain)
        table.append([measure, " / ".join(counts), *map(str, cells)])
    return table


def page_table(
    uniform: SamplerResults, without: SamplerResults, sift: SamplerResults
) -> dict[str, object]:
    conditions = [
        ("Sift with close-ups", "sift", sift),
        ("Sift without close-ups", "sift", without),
        ("Uniform", "uniform", uniform),
    ]
    rows = [
        {
            "label": f"{label}, {scoring}",
            "sampler": sampler,
            "source": "framesift",
            "cells": [str(accuracy(results, measure, by_likelihood)) for measure in ON_THE_PAGE],
        }
        for scoring, by_likelihood in SCORINGS.items()
        for label, sampler, results in conditions
    ]

    def counts(results: SamplerResults) -> str:
        *first, last = (f"{accuracy(results, each, True).trials:.0f}" for each in ON_THE_PAGE)
        return f"{', '.join(first)} and {last}"

    fewer = "" if counts(uniform) == counts(sift) else f" (uniform: {counts(uniform)})"
    return {
        "id": "answers",
        "title": "What the model answers",
        "note": "Right answers (%, with 95% intervals) from SmolVLM2-256M with 4 frames, to "
        f"{counts(sift)} questions{fewer}. The first three ask what is hidden, where chance is "
        "25%. In the last it is 33%. The paper's are from Qwen2.5-VL, on its own videos.",
        "columns": list(ON_THE_PAGE),
        "rows": [*rows, *PAPER_ROWS],
    }


PAPER_ROWS = [
    {"label": label, "sampler": sampler, "source": "InfoShot paper", "cells": [what, "", "", when]}
    for label, sampler, what, when in (
        ("InfoShot, ResNet-50", "infoshot", "65.31", "57.85"),
        ("Uniform", "uniform", "30.78", "35.25"),
    )
]

if __name__ == "__main__":
    main()
