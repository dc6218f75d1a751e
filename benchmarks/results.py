"""Turn finished runs into assets/results.json, and that into the tables of docs/results.md.

    python -m benchmarks.results WORK

WORK holds what the commands in docs/results.md wrote. The page reads the same JSON file.
"""

import argparse
import json
import re
from pathlib import Path

from framesift import BACKBONES, SAMPLERS
from framesift.evaluation import Plan, Run, Scores
from framesift.evaluation.report import markdown_table, plot_recall
from framesift.evaluation.summary import Rate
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
    ("Uniform", "uniform"): (11.20, 10.00, 19.15, 11.20, 11.81),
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
        self.records = list(run.records().values())
        assert not any("error" in record for record in self.records), f"{folder} has failures"
        self.samplers = {
            label: configure(options.pop("name")).with_options(options)
            for label, options in run.plan["samplers"].items()
        }

    def scores(self, label, budget=BUDGET):
        return Scores.of(self.records, label, budget)

    def named(self, label):
        sampler = self.samplers[label]
        backbone = f", {BACKBONES[sampler.backbone_name].title}" if sampler.backbone_name else ""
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
            "Sift, InfoShot and uniform on the same videos",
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
        "tables": tables(everything, sixty, twenty, robustness),
        "plots": [budget_plot(sixty)],
    }
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    PAGE.write_text(with_tables(PAGE.read_text(), results))
    plan = Plan(list(sixty.samplers.values()), [Budget(fps=rate) for rate in RATES])
    plot_recall(sixty.records, plan, PAGE.with_name("budget.png"))


if __name__ == "__main__":
    main()
