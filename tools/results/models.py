"""The tables that rest on a network: answers, queries, and LFS's caption loss."""

import json

import numpy as np

from framesift.evaluation import SamplerResults
from framesift.evaluation.rates import Z_95

from .everyday import EVERYDAY
from .runs import Results, against_uniform, percent, table


def answers(path):
    """`benchmarks.answer_table` has made this one, whose figures are in docs/answers.md."""
    yield json.loads(path.read_text())


def queries(folder):
    queries = Results(folder)
    yield table(
        "queries",
        "Following a query",
        f"Share of 8 picks (%) in the scene that the query describes, on {len(queries.records)} "
        "videos of three scenes. The query is that scene's model-written caption.",
        ["Picks in the scene (95% interval)", "Against uniform"],
        queries.rows(
            lambda label: against_uniform(queries, label, "K=8", SamplerResults.picks_inside)
        ),
    )


def long_queries(folder):
    run = Results(folder)

    def cells(label):
        scores = run.scores(label, "K=4")
        by_kind = [percent(scores.where("group", kind).recall()) for kind in EVERYDAY]
        return [*by_kind, str(scores.recall())]

    videos = {record["video"] for record in run.records}
    yield table(
        "long-queries",
        "Finding one thing in a long video",
        f"Share of queries (%) for which one of 4 picks shows the thing described, for "
        f"{len(run.records)} things in {len(videos)} videos of five minutes.",
        [*EVERYDAY.values(), "All (95% interval)"],
        run.rows(cells),
    )


def caption_loss(path):
    videos = json.loads(path.read_text())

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
    yield table(
        "lfs",
        "LFS and caption loss",
        f"SmolVLM2's loss on the caption, in nats a token with 95% intervals, on {len(videos)} "
        "videos cut from clips that LFS was not trained on. Lower is better. The videos "
        "share those clips, so the intervals hold for them alone.",
        [column for k in budgets for column in (f"K = {k}", "Against uniform")],
        [
            row("trained", "LFS, trained", "lfs"),
            row("untrained", "LFS, untrained", "lfs"),
            row("oracle", "LFS's rule, told where the scenes are", "lfs"),
            row("uniform", "Uniform", "uniform"),
        ],
    )
