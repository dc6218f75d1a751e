"""Reading finished runs, and the rows and tables that are made of them."""

from framesift import BACKBONES
from framesift.evaluation import Run, SamplerResults
from framesift.selectors import configure

BUDGET = "0.5 fps"
PAPER = "InfoShot paper"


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
        return SamplerResults.of(self.records, label, budget)

    def rows(self, cells):
        return [{**named(each), "cells": cells(label)} for label, each in self.samplers.items()]

    def recall_rows(self, family, groups):
        def cells(label):
            scores = self.scores(label).where("family", family)
            rates = (scores.where("group", group).recall() for group in groups)
            return [*map(percent, rates), str(scores.mean_recall())]

        return self.rows(cells)


def named(sampler):
    """Return what a row or a plot's line says of a sampler, in the page's words."""
    words = [sampler.title]
    if sampler.needs.backbone:
        words.append(BACKBONES[sampler.needs.backbone].title)
    if "threshold" in sampler.changed_settings:
        words.append(f"threshold {sampler.threshold}")
    return {"label": ", ".join(words), "sampler": sampler.name, "source": "framesift"}


def percent(rate):
    return f"{100 * rate.value:.1f}"


def paper_rows(figures):
    return [
        {"label": label, "sampler": name, "source": PAPER, "cells": [f"{v:.2f}" for v in values]}
        for (label, name), values in figures.items()
    ]


def table(name, title, note, columns, rows):
    return {"id": name, "title": title, "note": note, "columns": list(columns), "rows": rows}


def against_uniform(results, label, budget, measure):
    """Return the cells of a rate, and of its paired difference from uniform's."""
    rate, baseline = (measure(results.scores(each, budget)) for each in (label, "uniform"))
    return [str(rate), "" if label == "uniform" else str(rate.minus(baseline))]


def own_row(label, sampler, cells):
    return {"label": label, "sampler": sampler, "source": "framesift", "cells": cells}
