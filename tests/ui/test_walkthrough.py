"""The whole product, with real networks."""

import re
import threading

import pytest
from playwright.sync_api import expect

from framesift.synflash import hide
from framesift.ui.resources.bundled import EXAMPLES, PICTURES
from framesift.vlm.local import LocalModel
from harness.browsing import DESKTOP, open_example, press, row, settle, upload

ANSWER_PATIENCE_MS = 500_000


@pytest.fixture
def carry_on(monkeypatch):
    """Hold the model at its first word until this is called. A short answer is over in a blink."""
    stream, released = LocalModel.stream, threading.Event()

    def held_stream(*arguments, **options):
        for progress in stream(*arguments, **options):
            yield progress
            if any(answer.text and not answer.finished for answer in progress.answers):
                released.wait()

    monkeypatch.setattr(LocalModel, "stream", held_stream)
    yield released.set
    released.set()


def finish_rows(page):
    """On a slow or busy machine InfoShot asks before it runs."""
    if row(page, "infoshot").get_attribute("data-state") == "waiting":
        press(page, "Run it")
        settle(page)


def wait_for_answers(page):
    expect(page.locator("[data-finished=true]")).to_have_count(3, timeout=ANSWER_PATIENCE_MS)


def test_the_model_names_the_hidden_cat_from_sifts_frames_only(open_page):
    page = open_page("real")
    open_example(page, "meadow")
    finish_rows(page)
    press(page, "Ask")
    wait_for_answers(page)

    cat = re.compile(r"\bcat\b", re.IGNORECASE)
    expect(row(page, "sift").locator(".answer p")).to_contain_text(cat)
    expect(row(page, "uniform").locator(".answer p")).not_to_contain_text(cat)
    expect(page.locator("#model")).to_contain_text(re.compile("SmolVLM2.*stand-in|Qwen"))
    for part in page.locator("video, .row").all():
        box = part.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= DESKTOP["height"]


def test_a_two_frame_flash_in_an_upload_is_picked_and_the_answer_streams(
    open_page, tmp_path, carry_on
):
    path = tmp_path / "flash.mp4"
    truth = hide(
        EXAMPLES["launch-pad"].video, picture=PICTURES["coffee"], out=path, at_seconds=21, frames=2
    )
    page = open_page("real")
    upload(page, path)
    finish_rows(page)

    flash = ", ".join(f"[data-index='{index}']" for index in truth.frames)
    expect(row(page, "sift").locator(flash).first).to_be_visible()
    expect(row(page, "infoshot").locator(flash).first).to_be_visible()
    expect(row(page, "uniform").locator(".frames li")).to_have_count(6)
    expect(row(page, "uniform").locator(flash)).to_have_count(0)

    page.fill("#question", "Which drink is shown in close-up?")
    press(page, "Ask")
    expect(page.locator("[data-finished=false]").first).to_be_visible(timeout=ANSWER_PATIENCE_MS)
    carry_on()
    wait_for_answers(page)
    expect(row(page, "sift").locator(".answer p")).to_contain_text(re.compile("coffee|espresso"))
