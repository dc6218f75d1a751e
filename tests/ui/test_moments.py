"""The range, the list of events, and the operator's own samplers."""

import json
import shlex
import sys

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

import framesift
from framesift.cli import main
from framesift.comparison import templating
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.server.regions import render_regions
from framesift.ui.session.actions import perform
from framesift.ui.session.store import SessionStore
from framesift.ui.views import snippets
from harness.browsing import open_example, picked, press, row, settle
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_open_gop.mp4"  # 90 frames, 3.6 s
MEADOW = EXAMPLES["meadow"].video


@pytest.fixture
def begin(runtime):
    """Give a call that begins a session with the clip open."""
    sessions = SessionStore(runtime, ServerLimits())
    begun = []

    def begin():
        begun.append(sessions.find(sessions.begin()))
        begun[-1].open_video(CLIP, "clip.mp4")
        do(begun[-1], "close_dialog")
        return begun[-1]

    yield begin
    for session in begun:
        session.delete()


def do(session, action, **fields):
    perform(session, action, fields)
    for job in session.jobs:
        job.follow()


def check_snippets(row, monkeypatch, capsys):
    monkeypatch.chdir(row.clip.path.parent)
    arguments = snippets.SnippetVideo(row.clip.video.name), row.sampler, row.budget, row.time_range
    exec(snippets.python(*arguments), names := {})
    assert len(capsys.readouterr().out.splitlines()) == len(row.selection)
    assert main([*shlex.split(snippets.command(*arguments))[1:], "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert names["picks"].to_dict() == row.selection.to_dict() == printed


def test_rows_events_code_and_the_budget_tab_follow_the_range(begin, monkeypatch, capsys):
    session = begin()
    everywhere = framesift.find_events(CLIP)
    assert session.finding.result.events == everywhere
    kept_bytes = session.clip.kept_bytes
    do(session, "set_range", start="2", end="3.5")
    in_range = framesift.find_events(CLIP, start_seconds=2, end_seconds=3.5)
    assert session.finding.result.events == in_range != everywhere
    assert session.clip.kept_bytes > kept_bytes
    for each in session.rows:
        assert all(2 <= seconds < 3.5 for seconds in each.selection.times)
        check_snippets(each, monkeypatch, capsys)
    do(session, "sweep_budgets")
    assert len(session.sweep.result.budgets) == 38
    assert session.sweep.result.trends[0].distortions[-1] == pytest.approx(0, abs=1e-6)
    assert "--range-start: 55.556%" in render_regions(session)["results"]

    session.open_video(CLIP, "another.mp4")
    assert session.settings.time_range.is_whole


@pytest.mark.parametrize(
    ("fields", "notice"),
    [
        ({"start": "9"}, "the video ends at 3.6 s"),
        ({"start": "2", "end": "1"}, "must end after it starts"),
        ({"end": "soon"}, "end must be a number"),
    ],
)
def test_a_bad_range_changes_nothing(begin, fields, notice):
    session = begin()
    rows = session.rows
    do(session, "set_range", **fields)
    assert notice in session.notice and session.rows == rows


def test_the_operators_sampler_is_a_row_and_a_visitor_can_name_none(
    begin, own_module, monkeypatch, capsys
):
    monkeypatch.syspath_prepend(own_module.parent)
    session = begin()
    for action in "toggle_sampler", "show_options", "save_row":
        do(session, action, sampler="mine.Opening")
        assert "sampler must be one of" in session.notice and "mine" not in sys.modules

    monkeypatch.setattr("framesift.ui.launch", lambda **_: None)
    assert main(["app", "--sampler", "mine.Opening"]) == 0
    session = begin()
    assert session.rows[-1].selection.indices == list(range(6))
    assert 'data-sampler="opening"' in render_regions(session)["sidebar"]
    check_snippets(session.rows[-1], monkeypatch, capsys)


def test_each_sampler_has_a_colour_of_its_own():
    classes = {templating.colour(name) for name in framesift.SAMPLERS}
    styles = (templating.STYLES / "colours.css").read_text()
    assert len(classes) == len(framesift.SAMPLERS)
    assert all(f".colour-{number} {{" in styles for number in range(templating.COLOURS))


def test_the_api_takes_a_range(servers, runtime):
    client = Client(servers["scripted"], verbose=False, analytics_enabled=False)
    given = {"k": 3, "start_seconds": 1, "end_seconds": 2.5}
    picks = client.predict(video=handle_file(CLIP), **given, api_name="/select")
    reply = client.predict(video=handle_file(CLIP), question="What?", **given, api_name="/ask")
    with pytest.raises(AppError, match="the video ends at"):
        client.predict(video=handle_file(CLIP), start_seconds=9, api_name="/select")
    client.close()
    assert picks == framesift.select(CLIP, **given).to_dict() and reply["times"] == picks["times"]


def test_an_event_seeks_and_a_range_is_dragged_typed_and_cleared(page):
    def player_seconds():
        return page.locator("video").evaluate("video => video.currentTime")

    def check_sift_picks(**time_range):
        settle(page)
        assert picked(row(page, "sift")) == framesift.select(video, k=6, **time_range).indices

    video = framesift.Video(MEADOW)
    open_example(page, "meadow")
    expect(page.locator(".chip[data-sampler=dpp]")).to_have_text("DPP")
    found = framesift.find_events(video)
    expect(page.locator("#events button")).to_have_count(len(found))
    page.locator("#events button").first.click()
    page.wait_for_function("document.querySelector('video')?.currentTime > 0")
    seconds = player_seconds()
    assert found[0].start_seconds < seconds < found[0].end_seconds

    axis = page.locator("#axis").bounding_box()
    page.mouse.move(axis["x"] + 0.8 * axis["width"], axis["y"] + 10)
    page.mouse.down()
    page.mouse.move(axis["x"] + 0.2 * axis["width"], axis["y"] + 60, steps=4)
    page.mouse.up()
    start, end = (float(page.input_value(f"#range-{side}")) for side in ("start", "end"))
    duration = video.timeline.duration
    assert (start, end) == pytest.approx((0.2 * duration, 0.8 * duration), abs=0.1)
    assert player_seconds() == seconds
    check_sift_picks(start_seconds=start, end_seconds=end)

    page.fill("#range-start", "1")
    page.press("#range-start", "Enter")
    check_sift_picks(start_seconds=1, end_seconds=end)
    press(row(page, "sift"), "Code")
    expect(page.locator("dialog")).to_contain_text(f"--start 1.0 --end {end}")
    page.keyboard.press("Escape")

    press(page, "Whole video")
    check_sift_picks()
    expect(page.locator("#range-start")).to_have_value("")
    expect(page.locator("#range-end")).to_have_value("")
