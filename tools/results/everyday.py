"""The tables of long and edited video, and of `find_events`."""

import json
import math

import numpy as np

from framesift import Video
from framesift.evaluation import Rate
from framesift.evaluation.metrics import events_hit
from framesift.events import DEFAULT_MIN_SCORE
from framesift.selectors import InfoShot, configure
from framesift.synflash.benchmark import DATA_NAME

from .runs import Results, named, own_row, percent, table

PER_THING = 1.5
BUDGET, AT_MOST = f"{PER_THING} a thing", "at most 64"
EVERYDAY = {
    "lecture": "Lecture",
    "edit": "Edit",
    "fixed_camera": "Fixed camera",
    "lingering": "Lingering inserts",
}
FLASHES = {"long_flashes": "Flashes, long video", "edited_flashes": "Flashes, real edits"}
FAMILIES = {"paper": "Paper's patterns", "harder": "Harder kinds", "extra": "Further kinds"}


def things_seen(folder):
    run = Results(folder)

    def cells(label):
        scores = run.scores(label, BUDGET)
        rates = {kind: str(scores.where("group", kind).recall()) for kind in EVERYDAY | FLASHES}
        mean = str(scores.where("family", "everyday").mean_recall())
        return [*map(rates.get, EVERYDAY), mean, *map(rates.get, FLASHES)]

    yield table(
        "everyday",
        "Things seen in long video",
        f"Share of things seen (%, with 95% intervals) with {PER_THING} picks for each thing, on "
        f"{len(run.records) // len(EVERYDAY | FLASHES)} videos a kind.",
        [*EVERYDAY.values(), "Mean of the four", *FLASHES.values()],
        run.rows(cells),
    )
    yield _savings(run, folder.with_name("long"))
    yield _at_most(run)


def _savings(run, benchmark):
    rows = list(map(json.loads, (benchmark / DATA_NAME).read_bytes().splitlines()))
    sift, uniform, ratios = [], [], []
    for kind in EVERYDAY | FLASHES:
        own = [row for row in rows if row["group"] == kind]
        recall = run.scores("sift", BUDGET).where("group", kind).recall().value
        used = _mean_k(own, PER_THING)
        needed = _mean_k(own, _uniform_needs(own, benchmark, recall))
        sift.append(f"{used:,.0f}")
        uniform.append(f"{needed:,.0f}")
        ratios.append(f"{needed / used:.1f}")
    return table(
        "savings",
        "Frames that Uniform needs to see as much",
        "The mean K for a video. Uniform's is the least at which it sees as many things as Sift, "
        "found in steps of 5%. A model's tokens grow in proportion to K.",
        [*EVERYDAY.values(), *FLASHES.values()],
        [
            own_row("Sift", "sift", sift),
            own_row("Uniform", "uniform", uniform),
            own_row("Uniform, as a multiple of Sift", "uniform", ratios),
        ],
    )


def _mean_k(rows, per_thing):
    return np.mean([math.ceil(per_thing * row["things"]) for row in rows])


def _uniform_needs(rows, benchmark, recall):
    """Return the fewest picks a thing with which uniform reaches a recall."""
    timelines = [Video(benchmark / row["video"]).timeline for row in rows]
    per_thing = PER_THING
    while True:
        hits = []
        for row, timeline in zip(rows, timelines, strict=True):
            picks = timeline.uniform_indices(math.ceil(per_thing * row["things"]))
            hits += events_hit(row["events"], timeline.times[picks].tolist())
        if np.mean(hits) >= recall - 1e-9:
            return per_thing
        per_thing *= 1.05


def _at_most(run):
    kinds = [run.scores("sift", AT_MOST).where("group", kind) for kind in EVERYDAY]
    return table(
        "at-most",
        "Stopping when only repeats are left",
        "Sift with a budget of at most 64 frames, on the same videos.",
        EVERYDAY.values(),
        [
            own_row("Things seen (%)", "sift", [str(kind.recall()) for kind in kinds]),
            own_row("Picks a thing", "sift", [f"{kind.picks_per_thing():.2f}" for kind in kinds]),
        ],
    )


def shots_seen(path):
    films = json.loads(path.read_text())
    possible = sum(film["possible"] for film in films)

    def row(name):
        seen = [film["seen"][name] for film in films]
        overall = Rate(sum(seen) / possible, possible)
        cells = [f"{count} of {film['possible']}" for count, film in zip(seen, films, strict=True)]
        sampler = InfoShot(backbone="hsv") if name == "infoshot" else configure(name)
        return {**named(sampler), "cells": [*cells, str(overall)]}

    yield table(
        "shots",
        "Shots seen in real edits",
        "Shots that hold one of 16 picks, by TransNet's cuts, out of the most that 16 could see.",
        [*(f"Minute {number}" for number in range(1, len(films) + 1)), "All (%, 95% interval)"],
        list(map(row, films[0]["seen"])),
    )


def ranked_events(path):
    videos = json.loads(path.read_text())
    kinds = (
        FAMILIES
        | {"lingering": EVERYDAY["lingering"]}
        | FLASHES
        | {"untouched": "Real edits, untouched"}
    )
    rows = []
    for kind, label in kinds.items():
        own = [video for video in videos if kind in (video["family"], video["group"])]
        inserts = [each for video in own for each in _inserts(video)]
        rates = [
            percent(Rate.of([test(score, rank) for score, rank in inserts])) if inserts else ""
            for test in (
                lambda _, rank: rank == 1,
                lambda _, rank: rank <= 3,
                lambda score, _: score >= DEFAULT_MIN_SCORE,
            )
        ]
        events = [event for video in own for event in video["events"]]
        alarms = sum(e["insert"] is None and e["score"] >= DEFAULT_MIN_SCORE for e in events)
        minutes = sum(video["seconds"] for video in own) / 60
        rows.append(own_row(label, "sift", [str(len(inserts)), *rates, f"{alarms / minutes:.1f}"]))
    yield table(
        "events",
        "Screening for hidden inserts",
        "Share of inserts (%) that the list of events has first, in the first three, and at all "
        "by default. An insert's place leaves out the video's other inserts.",
        ["Inserts", "First", "In the first three", "Listed", "Other events a minute"],
        rows,
    )


def _inserts(video):
    """Yield each insert's best score, and its place among the events that are no insert."""
    others = [event["score"] for event in video["events"] if event["insert"] is None]
    for number in range(video["inserts"]):
        scores = [event["score"] for event in video["events"] if event["insert"] == number]
        if scores:
            yield max(scores), 1 + sum(other >= max(scores) for other in others)
        else:
            yield 0, math.inf
