"""What needs no browser: a session's rules and the templates."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest

import framesift
from framesift.cli import main
from framesift.comparison import timelines
from framesift.comparison.verdicts import Verdict
from framesift.selectors import Choice, Event, Pick, Uniform
from framesift.ui.resources import bundled
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.server.regions import render_regions
from framesift.ui.session.actions import perform
from framesift.ui.session.settings import PageSettings, RowSpec
from framesift.ui.session.store import SessionStore
from framesift.ui.views import snippets
from tests.support.barcode import AWKWARD
from tests.support.sessions import finish


@pytest.fixture
def sessions(runtime):
    return SessionStore(runtime, ServerLimits())


@pytest.fixture
def session(sessions):
    session = sessions.find(sessions.begin())
    yield session
    session.delete()


def snippet(write, row):
    return write(
        snippets.SnippetVideo(row.clip.video.name), row.sampler, row.budget, row.time_range
    )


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
def test_a_bad_action_changes_nothing_and_says_why(session, action, fields, notice):
    settings = session.settings
    perform(session, action, fields)
    assert notice in session.notice
    assert session.settings == settings and session.clip is None


def test_the_pages_backbone_goes_only_to_samplers_that_need_one():
    pinned = RowSpec("infoshot", {"backbone": "hsv"})
    settings = PageSettings("resnet18")
    samplers = [settings.sampler_for(spec) for spec in (*settings.rows, pinned)]
    assert [sampler.needs.backbone for sampler in samplers] == [None, "resnet18", None, "hsv"]


def test_a_new_sampler_needs_no_change_to_the_page(session, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Seeker(Uniform):
        name = title = "seeker"
        backbone: str = "siglip"
        query: str = ""

        @classmethod
        def accepts_backbone(cls, backbone):
            return backbone == "siglip"

    monkeypatch.setitem(framesift.SAMPLERS, "seeker", Seeker)
    perform(session, "open_example", {"example": "meadow"})
    perform(session, "toggle_sampler", {"sampler": "seeker"})
    perform(session, "set_question", {"question": "A red car?"})
    perform(session, "show_options", {"row": session.rows[-1].spec.id})
    finish(session)
    assert session.rows[-1].selection.sampler == Seeker(query="A red car?")
    regions = render_regions(session)
    assert 'data-sampler="seeker"' in regions["sidebar"]
    assert 'name="query"' in regions["dialog"] and "ResNet" not in regions["dialog"]


def test_a_budget_of_at_most_lets_a_sampler_stop_early_and_any_pick_has_its_box(
    session, monkeypatch
):
    @dataclass(frozen=True, kw_only=True)
    class Frugal(Uniform):
        name = title = "frugal"

        def choose_at_most(self, video, k):
            event = Event(0, 1, (0.25, 0.5, 0.75, 1.0))
            return Choice([Pick(1, "why not", "possible", event), Pick(9, "the rest", "cover")])

    monkeypatch.setitem(framesift.SAMPLERS, "frugal", Frugal)
    session.apply(replace(session.settings, rows=(RowSpec("frugal"), RowSpec("uniform"))))
    session.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    perform(session, "set_budget", {"unit": "max_k", "k": "7"})
    finish(session)
    assert [len(row.selection) for row in session.rows] == [2, 7]
    regions = render_regions(session)
    assert 'value="max_k" selected' in regions["sidebar"]
    assert regions["results"].count('class="box"') == 1
    assert "inset: 50.0% 25.0% 0.0% 25.0%" in regions["results"]
    assert "max_k=7" in snippet(snippets.python, session.rows[0])
    assert "--max-k 7" in snippet(snippets.command, session.rows[0])


def test_the_budget_tab_embeds_no_frame(session, runtime):
    perform(session, "toggle_sampler", {"sampler": "bolt"})
    perform(session, "open_example", {"example": "meadow"})
    for k in 5, 64:
        perform(session, "set_budget", {"k": k})
        finish(session)
    embedded = runtime.frames_embedded
    perform(session, "sweep_budgets", {})
    finish(session)
    assert runtime.frames_embedded == embedded
    assert len(session.sweep.result.trends) == 3


def test_a_fault_of_ours_is_logged_and_not_blamed_on_the_visitor(session, monkeypatch, caplog):
    monkeypatch.setattr(Uniform, "choose", lambda *_: int("a slip"))
    session.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    finish(session)
    assert session.rows[-1].job.error.startswith("Something went wrong (ValueError)")
    assert "a slip" in caplog.text and "a slip" not in render_regions(session)["results"]


def test_an_upload_does_not_pass_for_the_example_of_the_same_name(session):
    def marked_examples():
        sidebar = render_regions(session)["sidebar"]
        return re.findall(r'data-example="(\w+)"[^>]*aria-pressed="true"', sidebar)

    perform(session, "open_example", {"example": "meadow"})
    assert marked_examples() == ["meadow"]
    session.open_video(AWKWARD / "h264_bframes.mp4", "meadow.mp4")
    assert marked_examples() == []


@pytest.mark.parametrize("name", bundled.EXAMPLES)
def test_sift_catches_what_an_example_hides_and_uniform_does_not(session, name):
    perform(session, "open_example", {"example": name})
    finish(session)
    sift, _, uniform = session.rows
    caught = [Verdict.of(row.selection, session.clip.flashes).caught for row in (sift, uniform)]
    assert caught == [len(bundled.EXAMPLES[name].hidden), 0]


@pytest.mark.parametrize(
    "budget", [{"unit": "fps", "fps": 2}, {"k": 4}, {"unit": "max_k", "k": 5}], ids=str
)
def test_the_snippets_repeat_each_rows_selection(session, monkeypatch, capsys, budget):
    rows = RowSpec("sift"), RowSpec("infoshot"), RowSpec("infoshot", {"alpha": 0, "min_shot": 20})
    session.apply(replace(session.settings, rows=rows, **budget))
    session.open_video(AWKWARD / "h264_bframes.mp4", "-it's mine.mp4")
    finish(session)
    monkeypatch.chdir(session.clip.path.parent)
    for row in session.rows:
        exec(snippet(snippets.python, row), names := {})
        assert names["picks"].to_dict() == row.selection.to_dict()
        assert len(capsys.readouterr().out.splitlines()) == len(row.selection)
        assert main([*shlex.split(snippet(snippets.command, row))[1:], "--json"]) == 0
        assert row.selection.to_dict().items() <= json.loads(capsys.readouterr().out).items()


def test_files_go_with_their_video_and_with_an_idle_session(sessions, session):
    for name in "first.avi", "second.avi":
        session.open_video(AWKWARD / "mpeg4.avi", name)
        finish(session)
        assert [path.name for path in sessions.folder.rglob("*.avi")] == [name]
    session.presence.last_seen -= ServerLimits().keep_minutes * 60 + 1
    sessions.tidy()
    assert list(sessions.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"), [(5, 0, "0:05"), (59.999, 2, "1:00.00"), (61.25, 2, "1:01.25")]
)
def test_clock(seconds, decimals, text):
    assert timelines.clock(seconds, decimals) == text


def test_a_port_that_cannot_exist_is_one_clear_line(capsys):
    assert main(["app", "--no-browser", "--port", "99999"]) == 1
    assert capsys.readouterr().err == "framesift: --port must be from 1 to 65535, got 99999\n"
