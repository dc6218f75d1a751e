"""The tables of flashes in short videos."""

import json

from framesift.evaluation import Rate
from framesift.synflash import PATTERNS
from framesift.synflash.kinds import KINDS

from .runs import Results, named, own_row, paper_rows, percent, table

RATES = (0.1, 0.2, 0.3, 0.4, 0.5)
MEAN = "Mean (95% interval)"
CAUGHT = "Share of hidden flashes caught (%) at 0.5 frames a second"
OWN_TITLES = {  # of the kinds that are not simply one pattern
    "single_frame": "Single frame",
    "decoys": "Among decoys",
    "several": "Several",
    "at_cut": "At a cut",
}

# Frame recall by pattern, then the mean, as the paper prints them.
TABLE_1 = {
    ("InfoShot, ResNet-50", "infoshot"): (98.35, 87.05, 88.45, 64.95, 84.70),
    ("VSUMM", "vsumm"): (74.50, 9.15, 93.75, 9.35, 46.54),
    ("TransNet", "transnet"): (95.55, 16.55, 81.15, 10.30, 46.28),
    ("Uniform", "uniform"): (11.20, 10.00, 19.15, 11.20, 11.81),
}
TABLE_4 = {
    ("InfoShot, SigLIP", "infoshot"): (98.95, 87.05, 87.35, 74.80, 87.04),
    ("InfoShot, ResNet-50", "infoshot"): (98.35, 86.10, 89.25, 64.95, 84.66),
    ("InfoShot, Colour histogram", "infoshot"): (93.65, 27.05, 85.10, 40.95, 61.69),
}


def titles(family):
    """Return the titles of a family's kinds of video, by their names."""
    kinds = [name for name, kind in KINDS.items() if kind.family == family]
    return {name: OWN_TITLES.get(name) or PATTERNS[name].title for name in kinds}


def compared(folder):
    sixty = Results(folder)
    rows = sixty.recall_rows("paper", titles("paper"))
    for row, label in zip(rows, sixty.samplers, strict=True):
        scores = sixty.scores(label)
        row["cells"] += [
            percent(scores.mean_recall("clear_hits")),
            f"{scores.mean('distortion'):.4f}",
        ]
    printed = [{**row, "cells": [*row["cells"], "", ""]} for row in paper_rows(TABLE_1)]
    yield table(
        "compared",
        "Every sampler that needs no query, on the same videos",
        f"{CAUGHT}, on {len(sixty.records)} videos. A clear catch shows 80% of the flash. "
        "Distortion is in ResNet-50, and lower is better. "
        "The paper's figures are for its own 8,000 videos.",
        [*titles("paper").values(), MEAN, "Clear catches", "Distortion"],
        rows + printed,
    )


def whole_benchmark(folder):
    everything = Results(folder)
    for name, title, family, size in [
        ("recall", "The paper's four patterns", "paper", "100 videos a pattern"),
        ("harder", "Harder kinds of flash", "harder", "40 videos a kind"),
        ("extra", "Further kinds", "extra", "20 videos a kind"),
    ]:
        groups = titles(family)
        rows = everything.recall_rows(family, groups)
        yield table(name, title, f"{CAUGHT}, on {size}.", [*groups.values(), MEAN], rows)

    def quality(label):
        scores = everything.scores(label)
        tight = everything.scores(label, "0.1 fps")
        gaps = (row["gap_spacings"] for row in scores.rows if len(row["indices"]) >= 8)
        return [
            str(scores.where("family", "paper").mean_recall("clear_hits")),
            str(tight.where("family", "paper").mean_recall()),
            f"{max(gaps):.2f}",
        ]

    yield table(
        "quality",
        "Clear catches, tight budgets and gaps",
        "The first two are percentages on the paper's patterns. The gap is the longest stretch "
        "without a pick in any video with 8 picks or more, in units of duration / K.",
        ["Clear catches", "Caught at 0.1 frames a second", "Longest gap"],
        everything.rows(quality),
    )


def backbones(folder):
    twenty = Results(folder)
    yield table(
        "backbones",
        "InfoShot's backbone",
        f"{CAUGHT}, on {len(twenty.records)} videos, beside the paper's Table 4.",
        [*titles("paper").values(), MEAN],
        twenty.recall_rows("paper", titles("paper")) + paper_rows(TABLE_4),
    )


def robustness(path):
    measured = json.loads(path.read_text())
    clean = measured["clean"]
    caught = measured["caught"]
    yield table(
        "forms",
        "Other frame rates and shapes",
        f"Share caught (%) of a picture in picture of 0.2 s, in each of {len(clean)} clips.",
        [form.capitalize() for form in caught],
        [own_row("Sift", "sift", [percent(Rate.of(outcomes)) for outcomes in caught.values()])],
    )

    minutes = sum(clip["seconds"] for clip in clean) / 60
    roles = [role for clip in clean for role in clip["roles"]]
    cells = [
        f"{sum('event' in clip['roles'] for clip in clean)} of {len(clean)}",
        f"{roles.count('event') / minutes:.1f}",
        f"{roles.count('event')} of {len(roles)}",
        f"{roles.count('possible')} of {len(roles)}",
    ]
    yield table(
        "clean",
        "Footage with nothing hidden in it",
        f"Sift's picks in {minutes:.1f} minutes of untouched clips, at 0.5 frames a second.",
        ["Clips with an event", "Events a minute", "Picks for events", "Doubtful picks"],
        [own_row("Sift", "sift", cells)],
    )


def budget_plot(folder):
    sixty = Results(folder)

    def recalls(label):
        return [round(100 * sixty.scores(label, f"{r} fps").recall().value, 1) for r in RATES]

    return {
        "id": "budget",
        "title": "Flashes caught against budget",
        "note": f"The paper's four patterns, on {len(sixty.records)} videos.",
        "x_label": "Frames picked a second",
        "y_label": "Caught (%)",
        "x": RATES,
        "series": [{**named(each), "y": recalls(label)} for label, each in sixty.samplers.items()],
    }
