"""What a visitor takes away: the conclusion, the report, the zip and the code."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import framesift
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.server.regions import render_regions
from framesift.ui.session.actions import perform
from framesift.ui.session.settings import RowSpec
from framesift.ui.session.store import SessionStore
from harness.browsing import open_example, picked, press, row, settle, upload
from tests.support.barcode import AWKWARD
from tests.support.paths import ROOT
from tests.support.reports import rows_of, text_of
from tests.support.sessions import finish

CLIP = AWKWARD / "vp9.webm"
MARKUP = "<img src=x onerror=alert(1)> & more"


def saved(page, start, folder):
    with page.expect_download() as download:
        start()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_the_conclusion_is_one_line_that_follows_the_video(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    line = page.locator("#conclusion")
    open_example(page, "lecture")
    expect(line).to_contain_text("Sift caught the brief moment at 2:01.0. InfoShot and Uniform")
    height = line.bounding_box()["height"]
    upload(page, framesift.example("lecture"))
    expect(line).to_have_text(
        "Shots shown, of 6 that Sift finds: Sift 6, Uniform 5, InfoShot 4. "
        "Repeated frames: Sift 0, Uniform 1, InfoShot 2."
    )
    assert line.bounding_box()["height"] == height


def test_the_report_opens_offline_and_fits_a_phone(page, runtime, browser, tmp_path):
    runtime.reply = MARKUP
    open_example(page, "cockatoo")
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    path = saved(page, lambda: press(page, "Report"), tmp_path)
    assert "gradio_api" not in path.read_text() and "<script" not in path.read_text()

    with browser.new_context(offline=True, viewport={"width": 360, "height": 740}) as context:
        report = context.new_page()
        requests = []
        report.on("request", lambda request: requests.append(request.url))
        report.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert picked(report) == picked(page)
        expect(report.locator("#conclusion")).to_have_text(page.inner_text("#conclusion"))
        expect(report.locator(".answer p")).to_have_text([MARKUP] * 3)
        expect(row(report, "sift").locator(".close-ups li")).to_have_count(1)
        expect(row(report, "uniform").locator(".verdict")).to_have_text("missed")
        assert report.evaluate("[...document.images].every((image) => image.naturalWidth)")
        assert report.evaluate("document.documentElement.scrollWidth") == 360


def check_code(page, folder):
    """Run the first row's two snippets in a folder, as a visitor would."""
    indices = picked(row(page, "sift"))
    expect(page.locator("dialog pre")).to_have_count(2)
    python, command = page.locator("dialog pre").all_text_contents()
    assert "framesift-app-" not in python + command and str(ROOT) not in python + command
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": programs}, "text": True}
    printed = subprocess.check_output([sys.executable, "-c", python], **options)
    assert [int(line.split()[1]) for line in printed.splitlines()] == indices
    printed = subprocess.check_output(["sh", "-c", f"{command} --json"], **options)
    assert json.loads(printed)["indices"] == indices


def test_the_code_runs_for_an_example(page, tmp_path):
    open_example(page, "meadow")
    press(row(page, "sift"), "Code")
    check_code(page, tmp_path)


@pytest.mark.parametrize(
    "name", ["12:30 take.webm", ".hidden.webm", """-it's "$(mine)" \\.webm""", "é" * 120 + ".webm"]
)
def test_the_code_runs_for_an_upload_with_an_awkward_name(page, tmp_path, name):
    upload(page, shutil.copy(CLIP, tmp_path / name))
    press(row(page, "sift"), "Code")
    check_code(page, tmp_path)


def test_the_code_runs_for_a_video_with_a_hidden_flash(page, tmp_path):
    upload(page, CLIP)
    press(page, "Hide a flash…")
    page.locator("dialog .primary").click()
    expect(page.locator(".verdict")).to_have_count(3)
    settle(page)
    press(row(page, "sift"), "Code")
    saved(page, page.locator("#save-copy[href]").click, tmp_path)
    check_code(page, tmp_path)


@pytest.fixture
def session(runtime):
    """Its rows are one that failed and two that are done."""
    runtime.failure = "No weights."
    sessions = SessionStore(runtime, ServerLimits())
    session = sessions.find(sessions.begin())
    failing = RowSpec("infoshot", {"backbone": "resnet18"})
    session.change_settings(rows=(failing, RowSpec("sift"), RowSpec("uniform")))
    session.open_video(CLIP, "clip.webm")
    do(session, "close_dialog")
    yield session
    session.delete()


def do(session, action, **fields):
    perform(session, action, fields)
    finish(session)


def take(session, action):
    perform(session, action, {})
    session.dialog.job.follow()
    return session.dialog.job.result


def records_in_zip(session):
    with zipfile.ZipFile(take(session, "download")) as archive:
        assert {"2-sift/", "3-uniform/"} == {n for n in archive.namelist() if n.endswith("/")}
        return {name: json.loads(archive.read(name)) for name in ("rows.json", "answers.json")}


def test_the_zip_keeps_the_rows_numbers_and_says_what_failed(session, runtime):
    runtime.refusal = "Too many frames."
    do(session, "ask", question="What?")
    stored = ROOT / "tests" / "stored" / "download-2"
    assert records_in_zip(session) == {p.name: json.loads(p.read_text()) for p in stored.iterdir()}


def test_answers_that_the_models_failure_ended_have_its_error(session, runtime, monkeypatch):
    def stream(requests):
        yield framesift.vlm.Progress((framesift.Answer("", "/srv/models/tuned"),) * 2, 0, 0)
        raise framesift.ModelError("/srv/models/tuned broke.")

    monkeypatch.setattr(runtime, "stream", stream)
    monkeypatch.setattr(runtime, "model_names", ("/srv/models/tuned",))
    do(session, "ask", question="What?")
    record = records_in_zip(session)["answers.json"]
    endings = [(each["model"], each["state"], each["error"]) for each in record["answers"].values()]
    assert endings == [("tuned", "failed", "tuned broke.")] * 2
    html = take(session, "report").read_text()
    assert "The model failed. tuned broke." in text_of(html) and "/srv" not in html
    shown = render_regions(session)["results"]
    assert "tuned broke." in shown and "/srv" not in shown


def test_a_rows_refusal_names_no_folder_on_the_page(session, runtime, monkeypatch):
    monkeypatch.setattr(runtime, "name", "/srv/models/tuned")
    runtime.refusal = "/srv/models/tuned refused."
    do(session, "ask", question="What?")
    shown = render_regions(session)["results"]
    assert "tuned refused." in shown and "/srv" not in shown


def test_the_answers_of_rows_that_cannot_come_back_are_let_go(session):
    do(session, "ask", question="What?")
    for _ in range(3):
        do(session, "save_row", sampler="uniform")
        do(session, "remove_row", row=session.rows[-1].spec.id)
    assert len(session.asking.answers) == 5  # of the two rows, and of the three that Undo offers
    do(session, "forget_removals")
    do(session, "set_question", question="Why?")
    assert len(session.asking.answers) == 2


def test_the_report_says_how_unfinished_rows_and_answers_stand(session, runtime):
    runtime.failure = None
    runtime.is_slow = True
    slow = RowSpec("infoshot", {"backbone": "resnet50"})
    session.change_settings(rows=(*session.settings.rows, slow))
    perform(session, "ask", {"question": "What?"})
    while not session.asking.answer_for(session.rows[1]):
        time.sleep(0.01)
    failed, writing, _, running = rows_of(take(session, "report").read_text())
    assert "It failed. No weights." in failed
    assert "Still being written" in writing and "still at work" in running

    session.stop()
    _, stopped_answer, _, stopped = rows_of(take(session, "report").read_text())
    assert "Stopped before it ended" in stopped_answer and "It was stopped" in stopped


def test_an_upload_keeps_its_name_through_a_look_at_an_example(session):
    session.open_video(CLIP, "12:30.webm")
    perform(session, "open_example", {"example": "meadow"})
    perform(session, "open_kept_upload", {})
    assert session.clip.video.name == "12:30.webm"
