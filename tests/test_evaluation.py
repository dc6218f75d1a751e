import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from framesift.backbones import networks, unit_length
from framesift.cli import main
from framesift.evaluation import Plan, Run, Scores, distortion, evaluate, read_items, runner
from framesift.evaluation.metrics import events_hit, wilson_interval
from framesift.evaluation.summary import Rate
from framesift.selection import Budget
from framesift.selectors import Sift, Uniform

from .barcode import AWKWARD, EXPECTED

PLAN = Plan([Sift(), Uniform()], [Budget(k=3)], "hsv")
ROW = '{"video": "é.mp4", "events": [[4, 9.5]]}'


@pytest.fixture
def data(tmp_path):
    """Three videos, each with a flash and with an event around its middle."""
    with (tmp_path / "data.jsonl").open("w") as file:
        for name in "vp9.webm", "hevc.mp4", "av1.mp4":
            shutil.copy(AWKWARD / name, tmp_path)
            flash = [index / 25 for index in EXPECTED[name]["flash"]]
            print(json.dumps({"video": name, "events": [flash, [0, 3.6]]}), file=file)
    return tmp_path / "data.jsonl"


def picks_of(records):
    return [[{**s, "seconds": None} for s in record["selections"]] for record in records]


@pytest.mark.parametrize("seed", range(5))
def test_distortion_is_equation_10(seed):
    features = unit_length(np.random.default_rng(seed).normal(size=(30, 6)))
    expected = np.mean([min(1 - c @ features[k] for k in (2, 9, 20)) for c in features])
    assert distortion(features, [2, 9, 20]) == pytest.approx(expected, abs=1e-6)
    assert distortion(features, range(30)) == pytest.approx(0, abs=1e-6)


def test_an_event_includes_its_ends_and_no_neighbouring_frame():
    events = [(1, 2), (2, 2), (2 + 1 / 240, 3)]
    assert events_hit(events, [2.0]) == [True, True, False]


def test_intervals():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert str(Rate.of([True] * 40)) == "100.0 (91.2-100.0)"
    assert Rate.mean([Rate(1.0, 10), Rate(0.5, 40)]) == Rate(0.75, 32)


def test_the_command_prints_rates_and_counts_failures(data, capsys):
    with data.open("a") as file:
        file.write('{"video": "gone.mp4", "events": [[1, 2]]}\n')
    out = data.parent / "out"
    samplers = ["--sampler", "sift", "uniform", "--sampler", "infoshot:backbone=hsv,alpha=0.3"]
    status = main(["evaluate", str(data), *samplers, "-k", "2", "--fps", "1", "--out", str(out)])
    text = capsys.readouterr().out
    rows = {
        row[0]: row[1:]
        for line in text.split("\n\n")[0].splitlines()
        if (row := [c.strip() for c in line.split("|")[1:-1]])
    }
    assert status == 1 and "3 of 4 videos were scored; 1 failed" in text and "gone.mp4" in text
    assert rows["K=2"] == ["sift", "uniform", "infoshot:backbone=hsv,alpha=0.3"]
    assert [cell.split()[0] for cell in rows["Event recall"][:2]] == ["100.0", "50.0"]
    assert [cell.split()[0] for cell in rows["Complete coverage"][:2]] == ["100.0", "0.0"]
    assert (out / "summary.md").read_text() == text and (out / "recall.png").stat().st_size


def test_a_killed_run_resumes_to_the_same_result(data, monkeypatch):
    items, out = read_items(data), data.parent / "out"
    whole = list(evaluate(items, PLAN, out))
    lines = (out / "results.jsonl").read_bytes().splitlines(keepends=True)
    (out / "results.jsonl").write_bytes(lines[0] + lines[1][:50])
    ran, run_item = [], runner.run_item
    monkeypatch.setattr(runner, "run_item", lambda item, *a: ran.append(item) or run_item(item, *a))
    assert picks_of(evaluate(items, PLAN, out)) == picks_of(whole)
    assert ran == items[1:]
    assert picks_of(Run.open(out).records().values()) == picks_of(whole)


def test_a_run_refuses_to_resume_under_other_settings(data):
    list(evaluate(read_items(data)[:1], PLAN, data.parent / "out"))
    with pytest.raises(ValueError, match="other budgets"):
        next(
            evaluate(
                read_items(data), Plan(PLAN.samplers, [Budget(k=4)], "hsv"), data.parent / "out"
            )
        )


def test_kept_features_are_reused_until_the_video_changes(data, monkeypatch):
    embedded, embed_frames = [], networks.Network.embed_frames
    monkeypatch.setattr(
        networks.Network,
        "embed_frames",
        lambda self, f: embedded.extend(f) or embed_frames(self, f),
    )
    plan, items = Plan([Sift(backbone="resnet18")], [Budget(k=2)]), read_items(data)[:1]

    def run(name):
        embedded.clear()
        return picks_of(evaluate(items, plan, data.parent / name, features=data.parent / "kept"))

    first = run("first")
    assert embedded
    assert run("second") == first and not embedded
    shutil.copy(AWKWARD / "hevc.mp4", items[0].path)
    assert run("third") and embedded


def test_a_run_stored_in_format_1_opens():
    records = Run.open(Path(__file__).parent / "stored" / "run-1").records().values()
    assert Scores.of(records, "sift", "K=3").recall() == Rate(1.0, 1)
    assert Scores.of(records, "uniform", "K=3").recall() == Rate(0.0, 1)


@pytest.mark.parametrize(
    "text", [ROW, f"\ufeff{ROW}\r\n\r\n", f"\n{ROW}\n  \n", ROW.replace("video", "Video")]
)
def test_data_as_people_save_it(text, tmp_path):
    (tmp_path / "data.jsonl").write_bytes(text.encode())
    [item] = read_items(tmp_path)
    assert (item.path, item.events) == (tmp_path / "é.mp4", ((4, 9.5),))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not one JSON object"),
        ("[]", "expected an object"),
        ('{"events": []}', '"video" must name a file'),
        ('{"video": "a", "events": [4, 9]}', '"events" must be a list of'),
        ('{"video": "a", "events": ["12"]}', '"events" must be a list of'),
        ('{"video": "a", "events": [[9, 4]]}', '"events" must be a list of'),
    ],
)
def test_a_bad_row_is_named(line, message, tmp_path):
    (tmp_path / "data.jsonl").write_text(f"{ROW}\n{line}\n", encoding="utf-8")
    with pytest.raises(ValueError, match=f"line 2: {message}"):
        read_items(tmp_path)
