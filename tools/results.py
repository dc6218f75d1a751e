"""Turn finished runs into assets/results.json, and that into the tables of docs/results.md.

    python -m tools.results WORK

WORK holds what the commands in docs/results.md wrote. The page reads the same JSON file.
"""

import argparse
import json
import re
from operator import methodcaller
from pathlib import Path

import numpy as np

from framesift import BACKBONES, SAMPLERS
from framesift.evaluation import Plan, Rate, Run, SamplerResults
from framesift.evaluation.rates import Z_95
from framesift.evaluation.report import markdown_table, plot_recall
from framesift.selection import Budget
from framesift.selectors import configure

ROOT = Path(__file__).parent.parent
RESULTS, PAGE = ROOT / "assets" / "results.json", ROOT / "docs" / "results.md"
BUDGET, RATES = "0.5 fps", (0.1, 0.2, 0.3, 0.4, 0.5)
PAPER = "InfoShot paper"
CAUGHT = "Share of hidden flashes caught (%) at 0.5 frames a second"
PATTERNS = {
    "camouflage": "Camouflage",
    "high_saturation": "High saturation",
    "curtain": "Curtain",
    "pip": "Picture in picture",
}
HARDER = {
    "single_frame": "Single frame",
    "small_inset": "Small inset",
    "text": "Text",
    "decoys": "Among decoys",
    "several": "Several",
}
EXTRA = {"ghost": "See-through", "moving_inset": "Moving inset", "at_cut": "At a cut"}

# Frame recall by pattern, then the mean, as the paper prints them.
TABLE_1 = {
    ("InfoShot, ResNet-50", "infoshot"): (98.35, 87.05, 88.45, 64.95, 84.70),
    ("VSUMM", "vsumm"): (74.50, 9.15, 93.75, 9.35, 46.54),
    ("TransNet", "transnet"): (95.55, 16.55, 81.15, 10.30, 46.28),
    ("Uniform", "uniform"): (11.20, 10.00, 19.15, 11.20, 11.81),
}
TASKS = {"anomaly_retrieval": "Anomaly retrieval", "temporal_ordering": "Temporal ordering"}
TABLE_1_ANSWERS = {
    ("InfoShot, ResNet-50", "infoshot"): (65.31, 57.85),
    ("Uniform", "uniform"): (30.78, 35.25),
}
TABLE_4 = {
    ("InfoShot, SigLIP", "infoshot"): (98.95, 87.05, 87.35, 74.80, 87.04),
    ("InfoShot, ResNet-50", "infoshot"): (98.35, 86.10, 89.25, 64.95, 84.66),
    ("InfoShot, Colour histogram", "infoshot"): (93.65, 27.05, 85.10, 40.95, 61.69),
}


class Results:
    """One run's records, by sampler."""

    def __init__(self, folder):
        run = Run.open(folder)
        # A changed row's old record is kept, after the current ones.
        current = {record["video"]: record for record in reversed(run.records().values())}
        self.records = list(reversed(current.values()))
        assert not any("error" in record for record in self.records), f"{folder} has failures"
        self.samplers = {
            label: configure(options.pop("name")).with_options(options)
            for label, options in run.plan["samplers"].items()
        }

    def scores(self, label, budget=BUDGET):
        return SamplerResults.of(self.records, label, budget)

    def named(self, label):
        sampler = self.samplers[label]
        backbone = f", {BACKBONES[sampler.needs.backbone].title}" if sampler.needs.backbone else ""
        if threshold := sampler.changed_settings.get("threshold"):
            backbone += f", threshold {threshold}"
        return {"label": sampler.title + backbone, "sampler": sampler.name, "source": "framesift"}

    def rows(self, cells):
        return [{**self.named(label), "cells": cells(label)} for label in self.samplers]

    def recall_rows(self, family, groups):
        def cells(label):
            scores = self.scores(label).where("family", family)
            rates = (scores.where("group", group).recall() for group in groups)
            return [*map(percent, rates), str(scores.mean_recall())]

        return self.rows(cells)


def percent(rate):
    return f"{100 * rate.value:.1f}"


def paper_rows(figures):
    return [
        {"label": label, "sampler": name, "source": PAPER, "cells": [f"{v:.2f}" for v in values]}
        for (label, name), values in figures.items()
    ]


def table(name, title, note, columns, rows):
    return {"id": name, "title": title, "note": note, "columns": list(columns), "rows": rows}


def tables(everything, sixty, twenty, robustness):
    mean = "Mean (95% interval)"
    patterns = [*PATTERNS.values(), mean]

    def quality(label):
        scores, tight = everything.scores(label), everything.scores(label, "0.1 fps")
        gaps = (row["gap_spacings"] for row in scores.rows if len(row["indices"]) >= 8)
        return [
            str(scores.where("family", "paper").mean_recall("clear_hits")),
            str(tight.where("family", "paper").mean_recall()),
            f"{max(gaps):.2f}",
        ]

    def side_by_side(label):
        scores = sixty.scores(label)
        return [percent(scores.mean_recall("clear_hits")), f"{scores.mean('distortion'):.4f}"]

    compared = sixty.recall_rows("paper", PATTERNS)
    for row, label in zip(compared, sixty.samplers, strict=True):
        row["cells"] += side_by_side(label)
    printed = [{**row, "cells": [*row["cells"], "", ""]} for row in paper_rows(TABLE_1)]

    clean = robustness["clean"]
    minutes = sum(clip["seconds"] for clip in clean) / 60
    roles = [role for clip in clean for role in clip["roles"]]
    sift = {"label": SAMPLERS["sift"].title, "sampler": "sift", "source": "framesift"}
    calls = [
        f"{sum('event' in clip['roles'] for clip in clean)} of {len(clean)}",
        f"{roles.count('event') / minutes:.1f}",
        f"{roles.count('event')} of {len(roles)}",
        f"{roles.count('possible')} of {len(roles)}",
    ]
    caught = robustness["caught"]

    return [
        table(
            "compared",
            "Every sampler that needs no query, on the same videos",
            f"{CAUGHT}, on {len(sixty.records)} videos. A clear catch shows 80% of the flash. "
            "Distortion is in ResNet-50, and lower is better. "
            "The paper's figures are for its own 8,000 videos.",
            [*patterns, "Clear catches", "Distortion"],
            compared + printed,
        ),
        table(
            "recall",
            "The paper's four patterns",
            f"{CAUGHT}, on 100 videos a pattern.",
            patterns,
            everything.recall_rows("paper", PATTERNS),
        ),
        table(
            "harder",
            "Harder kinds of flash",
            f"{CAUGHT}, on 40 videos a kind.",
            [*HARDER.values(), mean],
            everything.recall_rows("harder", HARDER),
        ),
        table(
            "extra",
            "Further kinds",
            f"{CAUGHT}, on 20 videos a kind.",
            [*EXTRA.values(), mean],
            everything.recall_rows("extra", EXTRA),
        ),
        table(
            "quality",
            "Clear catches, tight budgets and gaps",
            "The first two are percentages on the paper's patterns. The gap is the longest stretch "
            "without a pick in any video with 8 picks or more, in units of duration / K.",
            ["Clear catches", "Caught at 0.1 frames a second", "Longest gap"],
            everything.rows(quality),
        ),
        table(
            "backbones",
            "InfoShot's backbone",
            f"{CAUGHT}, on {len(twenty.records)} videos, beside the paper's Table 4.",
            patterns,
            twenty.recall_rows("paper", PATTERNS) + paper_rows(TABLE_4),
        ),
        table(
            "forms",
            "Other frame rates and shapes",
            f"Share caught (%) of a picture in picture of 0.2 s, in each of {len(clean)} clips.",
            [form.capitalize() for form in caught],
            [{**sift, "cells": [percent(Rate.of(outcomes)) for outcomes in caught.values()]}],
        ),
        table(
            "clean",
            "Footage with nothing hidden in it",
            f"Sift's picks in {minutes:.1f} minutes of untouched clips, at 0.5 frames a second.",
            ["Clips with a brief event", "Brief events a minute", "Brief events", "Doubtful picks"],
            [{**sift, "cells": calls}],
        ),
    ]


def against_uniform(results, label, budget, measure):
    """Return the cells of a rate, and of its paired difference from uniform's."""
    rate, baseline = (measure(results.scores(each, budget)) for each in (label, "uniform"))
    return [str(rate), "" if label == "uniform" else str(rate.minus(baseline))]


def answers_table(answers):
    def cells(label):
        measures = [methodcaller("accuracy", task) for task in TASKS]
        compared = [cell for m in measures for cell in against_uniform(answers, label, BUDGET, m)]
        scores = answers.scores(label)
        return [percent(scores.recall()), *compared, str(len(scores.unparsed()))]

    printed = [
        {**row, "cells": ["", row["cells"][0], "", row["cells"][1], "", ""]}
        for row in paper_rows(TABLE_1_ANSWERS)
    ]
    counts = (int(answers.scores("uniform").accuracy(task).trials) for task in TASKS)
    return table(
        "answers",
        "What the model answers",
        "Right answers (%, with 95% intervals) from SmolVLM2-256M at 0.5 frames a second, to {} "
        "and {} questions on {} videos. Chance is 25% and 33%. The paper's are from Qwen2.5-VL, "
        "on its own videos.".format(*counts, len(answers.records)),
        ["Caught", *(c for name in TASKS.values() for c in (name, "Against uniform")), "Unparsed"],
        answers.rows(cells) + printed,
    )


def queries_table(queries):
    return table(
        "queries",
        "Following a query",
        f"Share of 8 picks (%) in the scene that the query describes, on {len(queries.records)} "
        "videos of three scenes. The query is that scene's model-written caption.",
        ["Picks in the scene (95% interval)", "Against uniform"],
        queries.rows(
            lambda label: against_uniform(queries, label, "K=8", SamplerResults.picks_inside)
        ),
    )


def loss_table(videos):
    def losses(name, k):
        return np.array([video[name][k] for video in videos])

    def mean(values, sign=""):
        centre, reach = values.mean(), Z_95 * values.std(ddof=1) / len(values) ** 0.5
        return f"{centre:{sign}.3f} ({centre - reach:{sign}.3f} to {centre + reach:{sign}.3f})"

    def row(name, label, sampler):
        cells = []
        for k in budgets:
            gains = losses(name, k) - losses("uniform", k)
            cells += [mean(losses(name, k)), "" if name == "uniform" else mean(gains, "+")]
        return {"label": label, "sampler": sampler, "source": "framesift", "cells": cells}

    budgets = list(videos[0]["uniform"])
    return table(
        "lfs",
        "LFS and caption loss",
        f"SmolVLM2's loss on the caption, in nats a token with 95% intervals, on {len(videos)} "
        "videos cut from clips that LFS was not trained on. Lower is better. The videos "
        "share those clips, so the intervals hold for them alone.",
        [column for k in budgets for column in (f"K = {k}", "Against uniform")],
        [
            row("trained", "LFS, trained", "lfs"),
            row("untrained", "LFS, untrained", "lfs"),
            row("uniform", "Uniform", "uniform"),
        ],
    )


def budget_plot(sixty):
    def recalls(label):
        return [round(100 * sixty.scores(label, f"{r} fps").recall().value, 1) for r in RATES]

    return {
        "id": "budget",
        "title": "Flashes caught against budget",
        "note": f"The paper's four patterns, on {len(sixty.records)} videos.",
        "kind": "line",
        "x_label": "Frames picked a second",
        "y_label": "Caught (%)",
        "x": RATES,
        "series": [{**sixty.named(label), "y": recalls(label)} for label in sixty.samplers],
    }


def with_tables(page, results):
    """Return the docs page with each table put between its two marks."""
    for each in results["tables"]:
        rows = [
            [row["label"] + (" (the paper's)" if row["source"] == PAPER else ""), *row["cells"]]
            for row in each["rows"]
        ]
        text = f"{each['note']}\n\n{markdown_table([['', *each['columns']], *rows])}"
        marks = rf"(<!-- {each['id']} -->\n).*?(<!-- end -->)"
        page, found = re.subn(marks, rf"\g<1>{text}\n\g<2>", page, count=1, flags=re.DOTALL)
        assert found, f"no place for the table {each['id']}"
    return page


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    everything, sixty, twenty = (Results(work / f"run-{n}") for n in ("all", "sixty", "twenty"))
    robustness = json.loads((work / "robustness.json").read_text())
    results = {
        "version": 1,
        "tables": [
            *tables(everything, sixty, twenty, robustness),
            answers_table(Results(work / "run-answers")),
            queries_table(Results(work / "run-queries")),
            loss_table(json.loads((work / "loss.json").read_text())),
        ],
        "plots": [budget_plot(sixty)],
    }
    PAGE.write_text(with_tables(PAGE.read_text(), results))
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    plan = Plan(list(sixty.samplers.values()), [Budget(fps=rate) for rate in RATES])
    plot_recall(sixty.records, plan, PAGE.with_name("budget.png"))


if __name__ == "__main__":
    main()
