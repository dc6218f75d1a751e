"""The table of times, from the one that `benchmarks.timings` printed for docs/speed.md."""

import re

from framesift.selectors import configure

from .runs import named, table

# For instance: | `infoshot` on `hsv` | 0.08 / 0.35 / 0.15 | 0.85 / 1.2 / 1.3 | 8.6 / 9.6 / 9.2 |
# The first of each cell's three times is the library's.
SAMPLER_ROW = re.compile(
    r"^\| `(?P<name>\w+)`(?: on `(?P<backbone>\w+)`)?(?P<query> with a query)? "
    r"\| (?P<short>[\d.]+) /[^|]+\| (?P<minute>[\d.]+) /",
    re.MULTILINE,
)


def picking_times(page):
    return table(
        "times",
        "Time to pick",
        "Seconds to pick 8 frames from a 640x360 video, on 2 CPU cores with no GPU. Each ran once, "
        "and times vary by a quarter.",
        ["5 s of video", "60 s of video"],
        [_row(match) for match in SAMPLER_ROW.finditer(page)],
    )


def _row(match):
    options = {}
    if match["backbone"]:
        options["backbone"] = match["backbone"]
    if match["query"]:
        options["query"] = "anything"
    return {
        **named(configure(match["name"], **options)),
        "cells": [match["short"], match["minute"]],
    }
