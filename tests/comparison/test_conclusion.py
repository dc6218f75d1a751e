"""The line above the rows, and the repeats that it counts."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageEnhance

import framesift
from framesift.budget import Budget
from framesift.comparison.conclusion import conclude
from framesift.comparison.contents import Contents
from framesift.comparison.facts import ComparedRow, Comparison
from framesift.comparison.repeats import find_repeats
from framesift.comparison.running import compare
from framesift.files import ASSETS
from framesift.selectors import SAMPLERS, Event, Pick, configure
from framesift.synflash import Hidden
from framesift.video import WHOLE_VIDEO, TimeRange

VIDEO = framesift.Video([Image.new("RGB", (32, 24))] * 100, times=np.arange(100) / 10)
FLASH = Hidden("cut", 50, (1.0, 1.0), (0, 0, 1, 1))
SLIDE = Hidden("cut", 60, (1.0,) * 30, (0, 0, 1, 1))
SHOTS = Contents([0, 30, 60])
CUTAWAY = Event(2.0, 3.0, (0, 0, 1, 1))
INSET = Event(7.0, 8.0, (0, 0, 0.2, 0.2))


def row(name, *indices, repeats=0):
    sampler = SAMPLERS[name]()
    if not indices:
        return ComparedRow(sampler, "running")
    picks = framesift.Selection(VIDEO, sampler, [Pick(index, "", "even") for index in indices])
    flags = [False] * (len(indices) - repeats) + [True] * repeats
    return ComparedRow(sampler, "done", picks, repeats=flags)


def line(rows, **facts):
    comparison = Comparison(video=VIDEO, budget=Budget(3), time_range=WHOLE_VIDEO, rows=rows)
    conclusion = conclude(replace(comparison, **facts))
    return conclusion and conclusion.line


@pytest.mark.parametrize(
    ("rows", "facts", "expected"),
    [
        ([], {}, None),
        ([row("sift")], {"flashes": [FLASH]}, None),
        (
            [row("sift", 50), row("infoshot", 51), row("uniform", 52)],
            {"flashes": [FLASH]},
            "Sift and InfoShot caught the flash at 0:05.0. Uniform missed it.",
        ),
        (
            [row("sift", 1), row("uniform", 70), row("lfs")],
            {"flashes": [SLIDE]},
            "Uniform caught the brief moment at 0:06.0. Sift missed it. No result from LFS.",
        ),
        (
            [row("sift", 1), row("uniform", 50)],
            {"flashes": [replace(FLASH, shown=(0.3, 1.0))]},
            "Uniform only glimpsed the flash at 0:05.0. Sift missed it.",
        ),
        (
            [row("sift", 1), row("uniform", 2)],
            {"flashes": [FLASH]},
            "Sift and Uniform missed the flash at 0:05.0.",
        ),
        (
            [row("sift", 50), row("uniform", 1), row("sift", 50, 70)],
            {"flashes": [FLASH, SLIDE]},
            "Flashes caught, of 2: Sift (row 3) 2, Sift (row 1) 1, Uniform 0.",
        ),
        (
            [row("sift", 70), row("uniform", 95)],
            {"flashes": [FLASH, SLIDE], "time_range": TimeRange(5.5)},
            "Sift caught the brief moment at 0:06.0. Uniform missed it.",
        ),
        (
            [row("sift", 1, 2), row("uniform", 3, 4)],
            {"flashes": [FLASH], "time_range": TimeRange(0, 4)},
            "Different pictures: 2 each.",
        ),
        (
            [row("sift", 1, 2, 3, repeats=2), row("uniform", 4, 5, 6, repeats=1)],
            {"contents": Contents([0])},
            "Different pictures: Uniform 2, Sift 1. Repeated frames: Uniform 1, Sift 2.",
        ),
        (
            [row("sift", 0, 30, 60), row("infoshot", 0, 29, 60), row("uniform", 30, 59, 99)],
            {"contents": SHOTS},
            "Shots shown, of 3 that Sift finds: Sift 3, InfoShot and Uniform 2 each.",
        ),
        (
            [row("sift", 0, 20, 70), row("infoshot", 20, 29, 79), row("uniform", 19, 30, 80)],
            {"contents": Contents([0, 50], [CUTAWAY, INSET])},
            "Shots and events shown, of 4 that Sift finds: Sift 4, InfoShot 3, Uniform 2.",
        ),
    ],
)
def test_the_line_says_what_was_measured(rows, facts, expected):
    assert line(rows, **facts) == expected


def test_the_line_stays_short_with_twelve_rows():
    rng = np.random.default_rng(0)
    for _ in range(200):
        rows = []
        for name in rng.choice(list(SAMPLERS), 12):
            indices = sorted(rng.choice(100, rng.choice([0, 3, 9]), replace=False).tolist())
            rows.append(row(name, *indices, repeats=rng.integers(3)))
        for facts in {"contents": SHOTS}, {"flashes": [FLASH]}:
            assert len(line(rows, **facts)) < 330


def test_a_repeat_survives_noise_and_light_but_not_a_small_visitor():
    cat, coffee = (Image.open(ASSETS / f"pictures/{name}.jpg") for name in ("cat", "coffee"))
    noise = np.random.default_rng(0).normal(0, 10, np.shape(cat))
    noisy = Image.fromarray((np.asarray(cat) + noise).clip(0, 255).astype(np.uint8))
    dim = ImageEnhance.Brightness(cat).enhance(0.8)
    visited = cat.copy()
    visited.paste("blue", (0, 0, cat.width // 5, cat.height // 5))
    black, white = (Image.new("RGB", cat.size, colour) for colour in ("black", "white"))
    assert find_repeats([cat, coffee, noisy, dim, visited]) == [False, False, True, True, False]
    assert find_repeats([black, white, black]) == [False, False, True]


def test_of_many_pictures_exactly_the_later_copies_are_repeats():
    rng = np.random.default_rng(0)
    pictures = [Image.fromarray(each) for each in rng.integers(0, 256, (40, 9, 16, 3), np.uint8)]
    order = rng.integers(40, size=120).tolist()
    expected = [number in order[:place] for place, number in enumerate(order)]
    assert find_repeats(pictures[number] for number in order) == expected


@pytest.mark.parametrize(("name", "different"), [("lecture", [6, 5]), ("yard", [2, 1])])
def test_the_examples_are_counted_as_they_look(name, different):
    samplers = [configure("sift"), configure("uniform")]
    rows = compare(framesift.Video(framesift.example(name)), samplers, Budget(6), WHOLE_VIDEO).rows
    assert [each.repeats.count(False) for each in rows] == different


def test_the_montages_short_shots_count_though_they_are_found_as_events():
    samplers = [configure("sift"), configure("uniform")]
    montage = framesift.Video(framesift.example("montage"))
    conclusion = conclude(compare(montage, samplers, Budget(6), WHOLE_VIDEO))
    assert "of 5 that Sift finds: Sift 5, Uniform 3." in conclusion.line
