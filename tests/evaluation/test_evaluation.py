import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from framesift.backbones import normalize
from framesift.backbones.encoder import Encoder
from framesift.budget import Budget
from framesift.cli import main
from framesift.evaluation import (
    DataError,
    PerThing,
    Plan,
    QAModels,
    Run,
    SamplerResults,
    distortion,
    evaluate,
    read_items,
    runner,
)
from framesift.evaluation.metrics import events_hit
from framesift.evaluation.rates import Rate
from framesift.selectors import LFS, Sift, Uniform
from tests.support.barcode import AWKWARD
from tests.support.paths import STORED
from tests.support.scripted_models import Scripted, untimed, write_data

PLAN = Plan([Sift(), Uniform()], [Budget(k=3)], "hsv")


@pytest.fixture
def data(tmp_path):
    return write_data(tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_distortion_is_equation_10(seed):
    features = normalize(np.random.default_rng(seed).normal(size=(30, 6)))
    expected = np.mean([min(1 - c @ features[k] for k in (2, 9, 20)) for c in features])
    assert distortion(features, [2, 9, 20]) == pytest.approx(expected, abs=1e-6)
    assert distortion(features, range(30)) == pytest.approx(0, abs=1e-6)


def test_an_event_includes_its_ends_and_no_neighbouring_frame():
    events = [(1, 2), (2, 2), (2 + 1 / 240, 3)]
    assert events_hit(events, [2.0]) == [True, True, False]


def test_the_command_prints_rates_and_counts_failures(data, capsys):
    with data.open("a") as file:
        file.write('{"video": "gone.mp4", "events": [[1, 2]]}\n')
    out = data.parent / "out"
    samplers = ["--sampler", "sift", "uniform", "--sampler", "infoshot:backbone=hsv,alpha=0.3"]
    status = main(["evaluate", str(data), *samplers, "-k", "2", "--fps", "1", "--out", str(out)])
    text, complaints = capsys.readouterr()
    rows = {
        row[0]: row[1:]
        for line in text.split("\n\n")[0].splitlines()
        if (row := [c.strip() for c in line.split("|")[1:-1]])
    }
    assert status == 1 and "3 of 4 videos were scored; 1 failed" in text and "gone.mp4" in text
    assert rows["K=2"] == ["sift", "uniform", "infoshot:backbone=hsv,alpha=0.3"]
    assert [cell.split()[0] for cell in rows["Event recall"][:2]] == ["100.0", "50.0"]
    assert [cell.split()[0] for cell in rows["Complete coverage"][:2]] == ["100.0", "0.0"]
    assert "gone.mp4: no such file, so it will be left out" in complaints.splitlines()[0]
    assert re.search(r"less uniform.*\n.*\n\| Event recall +\| \+50.0 \(-\S+ to \S+\) +\|", text)
    assert (out / "summary.md").read_text() == text and (out / "recall.png").stat().st_size


def test_a_killed_run_resumes_to_the_same_result(data, monkeypatch):
    items, out = read_items(data), data.parent / "out"
    whole = evaluate(items, PLAN, out)
    lines = (out / "results.jsonl").read_bytes().splitlines(keepends=True)
    (out / "results.jsonl").write_bytes(lines[0] + lines[1][:50])
    ran, run_item = [], runner.run_item
    monkeypatch.setattr(runner, "run_item", lambda item, *a: ran.append(item) or run_item(item, *a))
    assert untimed(evaluate(items, PLAN, out)) == untimed(whole)
    assert sorted(ran, key=items.index) == items[1:]  # side by side, either may start first
    assert untimed(Run.open(out).records().values()) == untimed(whole)


def test_a_run_refuses_to_resume_under_other_settings(data):
    items, out = read_items(data)[:1], data.parent / "out"
    evaluate(items, PLAN, out)
    with pytest.raises(ValueError, match="other budgets"):
        evaluate(items, Plan(PLAN.samplers, [Budget(k=4)], "hsv"), out)


def test_a_shorter_rerun_loses_nothing(data):
    items, out = read_items(data), data.parent / "out"
    whole = evaluate(items, PLAN, out)
    assert evaluate(items[:1], PLAN, out) == whole[:1]
    assert list(Run.open(out).records().values()) == whole


def test_picks_inside_events_and_an_event_past_the_end(data):
    item = read_items(data)[0]
    items = [replace(item, events=events) for events in (((0, 1),), ((49, 50),))]
    records = evaluate(items, PLAN, data.parent / "out")
    assert SamplerResults.of(records, "uniform", "K=3").picks_inside().value == pytest.approx(1 / 3)
    assert "starts at 49 s, but the video ends at 3.6 s" in records[1]["error"]


def test_kept_features_are_reused_until_the_video_changes(data, monkeypatch):
    embedded, embed_frames = [], Encoder.embed_frames
    monkeypatch.setattr(
        Encoder,
        "embed_frames",
        lambda self, f: embedded.extend(f) or embed_frames(self, f),
    )
    plan, items = Plan([Sift(backbone="resnet18")], [Budget(k=2)]), read_items(data)[:1]

    def run(name):
        embedded.clear()
        return untimed(evaluate(items, plan, data.parent / name, features=data.parent / "kept"))

    first = run("first")
    assert embedded
    assert run("second") == first and not embedded
    shutil.copy(AWKWARD / "hevc.mp4", items[0].path)
    assert run("third") and embedded


def test_a_run_stored_in_format_1_opens():
    records = Run.open(STORED / "run-1").records().values()
    assert SamplerResults.of(records, "sift", "K=3").recall() == Rate(1.0, 1)
    assert SamplerResults.of(records, "uniform", "K=3").recall() == Rate(0.0, 1)


def test_a_run_stored_in_format_1_has_its_old_options_and_first_revisions():
    plan = Run.open(STORED / "run-1").plan
    assert plan["samplers"]["sift"] == {"name": "sift", "backbone": None, "doubtful_share": 0.6}
    assert plan["revisions"] == {"sift": 1, "uniform": 1}
    assert Budget(**plan["budgets"]["K=3"]) == Budget(k=3)


def test_a_run_stored_in_format_2_opens():
    run = Run.open(STORED / "run-2")
    assert run.plan["budgets"]["1.5 a thing"] == {"per_thing": 1.5}
    assert run.plan["revisions"] == {"uniform": 1} and len(run.reports) == 2
    records = run.records().values()
    assert SamplerResults.of(records, "uniform", "at most 4").picks_per_thing() == 2
    assert SamplerResults.of(records, "uniform", "1.5 a thing").recall() == Rate(1.0, 1)


def test_budgets_per_thing_and_at_most(tmp_path, capsys):
    data = write_data(tmp_path, group="short")
    data.write_text(data.read_text().replace('"group": "short"', '"group": "long", "things": 7', 1))
    budgets = ["--per-thing", "1.5", "--max-k", "4", "--sampler", "uniform"]
    assert main(["evaluate", str(data), *budgets, "--out", str(tmp_path / "out")]) == 0
    scores = SamplerResults.of(
        Run.open(tmp_path / "out").records().values(), "uniform", "1.5 a thing"
    )
    assert [len(row["indices"]) for row in scores.rows] == [11, 3, 3]
    cells = re.findall(r"\| Picks a thing(.*?) +\| (\S+)", capsys.readouterr().out)
    assert cells == [(": long", "0.57"), (": short", "2.00"), ("", "1.09")]


def test_a_budget_per_thing_needs_things(data):
    items = [replace(item, events=()) for item in read_items(data)]
    with pytest.raises(DataError, match='needs "things" or an event'):
        evaluate(items, Plan([Uniform()], [PerThing(2)]), data.parent / "out")
    assert PerThing(1.1).for_item(replace(items[0], things=50)) == Budget(k=55)


def test_a_run_is_not_continued_by_another_revision_of_a_sampler(data, monkeypatch):
    items, plan = read_items(data), Plan([Uniform()], [Budget(k=3)])
    evaluate(items[:1], plan, data.parent / "out")
    monkeypatch.setattr(Uniform, "revision", 99)
    with pytest.raises(ValueError, match="uniform's revision 1, whose results differ"):
        evaluate(items, plan, data.parent / "out")


def test_names_that_differ_by_case_or_an_accents_encoding_are_one_group(data, capsys):
    rows = [
        {"video": "vp9.webm", "group": "Caf\u00e9", "family": "Town", "events": [[0, 3]]},
        {"video": "vp9.webm", "group": "CAF\u00c9", "family": "town", "events": [[0, 0]]},
        {"video": "av1.mp4", "group": "cafe\u0301", "family": "TOWN", "events": [[0, 3], [1, 3]]},
        {"video": "hevc.mp4", "group": "caf\u00e9", "family": "sea", "events": [[0, 0]]},
    ]
    data.write_text("\n".join(map(json.dumps, rows)))
    assert main(["evaluate", str(data), "-k2", "--sampler=uniform", f"--out={data.parent}/o"]) == 0
    assert dict(
        re.findall(r"\| (?:Recall: |Complete )(.*?) +\| (\S+)", capsys.readouterr().out)
    ) == {
        "Caf\u00e9 in Town": "75.0",
        "mean of Town": "75.0",
        "caf\u00e9 in sea": "0.0",
        "mean of sea": "0.0",
        "coverage": "33.3",
    }


def test_namesakes_in_two_data_sets_are_two_videos(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "data.jsonl").write_text('{"video": "v.mp4", "events": [[0, 1]]}')
    assert len({item.video for item in read_items(tmp_path / "a", tmp_path / "b")}) == 2


@pytest.mark.parametrize("owner", ["checkpoint", "backbone", "model"])
def test_a_plan_changes_with_the_weights_at_a_path(owner, tmp_path):
    plan = {
        "checkpoint": Plan([LFS(checkpoint=tmp_path / "weights")], []),
        "backbone": Plan([], [], distortion=str(tmp_path)),
        "model": Plan([], [], qa=QAModels(Scripted(str, name=str(tmp_path)))),
    }[owner]
    (tmp_path / "weights").write_text("epoch 1")
    before = plan.to_dict()
    (tmp_path / "weights").write_text("epoch 2")
    assert plan.to_dict() != before
