"""What needs no browser: a visit's rules and the templates."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest

import framesift
from framesift.cli import main
from framesift.selection import Budget
from framesift.selectors import Choice, Event, Pick, Uniform
from framesift.ui import bundled, charts, takeaway, views, visits
from framesift.ui.actions import perform
from framesift.ui.limits import Limits
from framesift.ui.settings import RowSpec, Settings
from tests.barcode import AWKWARD


@pytest.fixture
def everyone(runtime):
    return visits.Visits(runtime, Limits())


@pytest.fixture
def visit(everyone):
    visit = everyone.find(everyone.begin())
    yield visit
    visit.delete()


def finish(visit):
    for job in visit.jobs:
        job.follow()


@pytest.mark.parametrize(
    ("module", "heavy"), [("framesift.cli", "gradio"), ("framesift.ui", "torch")]
)
def test_importing_leaves_slow_modules_for_later(module, heavy):
    code = f"import sys, {module}; sys.exit({heavy!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("action", "fields", "notice"),
    [
        ("open_upload", {"video": str(AWKWARD / "hevc.mp4")}, "upload has gone"),
        ("set_backbone", {"backbone": "vit_huge"}, "backbone must be one of"),
        ("save_row", {"sampler": "infoshot", "backbone": "vit_huge"}, "backbone must be one of"),
        ("set_budget", {"k": "0"}, "k must be"),
        ("set_budget", {"unit": "fps", "fps": "nan"}, "fps must be"),
        ("set_question", {"question": "?" * 2001}, "limit of 2,000"),
        ("save_row", {"sampler": "bolt", "query": "?" * 2001}, "limit of 2,000"),
        ("set_budget", {"k": "257"}, "limit of 256"),
        ("set_budget", {"unit": "max_k", "k": "257"}, "limit of 256"),
        ("set_model", {"model": "someone/else"}, "model must be one of"),
        ("save_row", {"sampler": "lfs", "backbone": "resnet18"}, "lfs cannot use"),
        ("ask", {"question": "What?"}, "upload a video first"),
        ("dance", {}, "action must be one of"),
    ],
)
def test_a_bad_action_changes_nothing_and_says_why(visit, action, fields, notice):
    settings = visit.settings
    perform(visit, action, fields)
    assert notice in visit.notice
    assert visit.settings == settings and visit.clip is None


def test_the_pages_backbone_goes_only_to_samplers_that_need_one():
    pinned = RowSpec("infoshot", {"backbone": "hsv"})
    settings = Settings("resnet18")
    samplers = [settings.sampler_for(spec) for spec in (*settings.rows, pinned)]
    assert [sampler.backbone_name for sampler in samplers] == [None, "resnet18", None, "hsv"]


def test_a_new_sampler_needs_no_change_to_the_page(visit, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Seeker(Uniform):
        name = title = "seeker"
        backbone: str = "siglip"
        query: str = ""

        @classmethod
        def accepts_backbone(cls, backbone):
            return backbone == "siglip"

    monkeypatch.setitem(framesift.SAMPLERS, "seeker", Seeker)
    perform(visit, "open_example", {"example": "meadow"})
    perform(visit, "toggle_sampler", {"sampler": "seeker"})
    perform(visit, "set_question", {"question": "A red car?"})
    perform(visit, "show_options", {"row": visit.rows[-1].spec.id})
    finish(visit)
    assert visit.rows[-1].selection.sampler == Seeker(query="A red car?")
    regions = views.render_regions(visit)
    assert 'data-sampler="seeker"' in regions["sidebar"]
    assert 'name="query"' in regions["dialog"] and "ResNet" not in regions["dialog"]


def test_a_budget_of_at_most_lets_a_sampler_stop_early_and_any_pick_has_its_box(visit, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Frugal(Uniform):
        name = title = "frugal"

        def choose_at_most(self, video, k):
            event = Event(0, 1, (0.25, 0.5, 0.75, 1.0))
            return Choice([Pick(1, "why not", "possible", event), Pick(9, "the rest", "cover")])

    monkeypatch.setitem(framesift.SAMPLERS, "frugal", Frugal)
    visit.apply(replace(visit.settings, rows=(RowSpec("frugal"), RowSpec("uniform"))))
    visit.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    perform(visit, "set_budget", {"unit": "max_k", "k": "7"})
    finish(visit)
    assert [len(row.selection) for row in visit.rows] == [2, 7]
    regions = views.render_regions(visit)
    assert 'value="max_k" selected' in regions["sidebar"]
    assert regions["results"].count('class="box"') == 1
    assert "inset: 50.0% 25.0% 0.0% 25.0%" in regions["results"]
    assert "max_k=7" in takeaway.python_snippet(visit.rows[0])
    assert "--max-k 7" in takeaway.command_snippet(visit.rows[0])


def test_the_budget_tab_embeds_no_frame(visit, runtime):
    perform(visit, "toggle_sampler", {"sampler": "bolt"})
    perform(visit, "open_example", {"example": "meadow"})
    for k in 5, 64:
        perform(visit, "set_budget", {"k": k})
        finish(visit)
    embedded = runtime.frames_embedded
    perform(visit, "sweep_budgets", {})
    finish(visit)
    assert runtime.frames_embedded == embedded
    assert len(visit.sweep.result.trends) == 3


def test_a_fault_of_ours_is_logged_and_not_blamed_on_the_visitor(visit, monkeypatch, caplog):
    monkeypatch.setattr(Uniform, "choose", lambda *_: int("a slip"))
    visit.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    finish(visit)
    assert visit.rows[-1].job.error.startswith("Something went wrong (ValueError)")
    assert "a slip" in caplog.text and "a slip" not in views.render_regions(visit)["results"]


def test_an_upload_does_not_pass_for_the_example_of_the_same_name(visit):
    def marked_examples():
        sidebar = views.render_regions(visit)["sidebar"]
        return re.findall(r'data-example="(\w+)"[^>]*aria-pressed="true"', sidebar)

    perform(visit, "open_example", {"example": "meadow"})
    assert marked_examples() == ["meadow"]
    visit.open_video(AWKWARD / "h264_bframes.mp4", "meadow.mp4")
    assert marked_examples() == []


@pytest.mark.parametrize("name", bundled.EXAMPLES)
def test_sift_catches_what_an_example_hides_and_uniform_does_not(visit, name):
    perform(visit, "open_example", {"example": name})
    finish(visit)
    sift, _, uniform = visit.rows
    assert (sift.flashes_caught, uniform.flashes_caught) == (len(bundled.EXAMPLES[name].hidden), 0)


@pytest.mark.parametrize("budget", [Budget(fps=2), Budget(k=4), Budget(max_k=5)], ids=str)
def test_the_snippets_repeat_each_rows_selection(visit, monkeypatch, capsys, budget):
    rows = RowSpec("sift"), RowSpec("infoshot"), RowSpec("infoshot", {"alpha": 0, "min_shot": 20})
    visit.apply(replace(visit.settings, rows=rows, budget=budget))
    visit.open_video(AWKWARD / "h264_bframes.mp4", "-it's mine.mp4")
    finish(visit)
    monkeypatch.chdir(visit.clip.path.parent)
    for row in visit.rows:
        exec(takeaway.python_snippet(row), names := {})
        assert names["picks"].to_dict() == row.selection.to_dict()
        assert main([*shlex.split(takeaway.command_snippet(row))[1:], "--json"]) == 0
        assert row.selection.to_dict().items() <= json.loads(capsys.readouterr().out).items()


def test_files_go_with_their_video_and_with_an_idle_visit(everyone, visit):
    for name in "first.avi", "second.avi":
        visit.open_video(AWKWARD / "mpeg4.avi", name)
        finish(visit)
        assert [path.name for path in everyone.folder.rglob("*.avi")] == [name]
    visit.last_seen -= Limits().keep_minutes * 60 + 1
    everyone.tidy()
    assert list(everyone.folder.iterdir()) == []


def test_the_benchmark_tab_says_whose_figures_are_whose(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "RESULTS", tmp_path / "results.json")
    assert "has no measured results" in views.render_shell(Limits())

    line = {"label": "Theirs", "sampler": None, "source": "A paper", "cells": ["9%"], "y": [1, 9]}
    table = {"title": "A table", "note": "", "columns": ["Recall"], "rows": [line]}
    plot = {"title": "", "note": "", "x_label": "", "y_label": "", "x": [1, 2], "series": [line]}
    plots = [{**plot, "kind": kind} for kind in ("line", "bar")]
    bundled.RESULTS.write_text(json.dumps({"tables": [table], "plots": plots}))
    html = views.render_shell(Limits())
    assert ">A paper</td><td>9%</td>" in html
    assert html.count("</i>Theirs (A paper)") == 2


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"), [(5, 0, "0:05"), (59.999, 2, "1:00.00"), (61.25, 2, "1:01.25")]
)
def test_clock(seconds, decimals, text):
    assert charts.clock(seconds, decimals) == text
