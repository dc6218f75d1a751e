"""What the page says of the model and of its answers."""

import time

from playwright.sync_api import expect

from framesift import Answer
from framesift.vlm import Progress
from harness.browsing import press, row, upload
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "vp9.webm"


def test_a_visitor_in_the_queue_is_told_so_and_a_cut_answer_says_so(page, runtime, monkeypatch):
    def stream(requests):
        while runtime.is_slow:
            time.sleep(0.05)
            yield Progress((Answer("", "m"),) * len(requests), 0, 6, waiting_for="a turn")
        yield Progress((Answer("A", "m", finished=True, truncated=True),) * len(requests), 6, 6)

    monkeypatch.setattr(runtime, "stream", stream)
    upload(page, CLIP)
    runtime.is_slow = True
    press(page, "Ask")
    expect(page.locator("#model")).to_contain_text("Waiting for a turn")
    runtime.is_slow = False
    expect(page.locator(".answer small b")).to_have_text(["Cut off at the token limit"] * 3)
    expect(row(page, "uniform").locator("small")).to_have_text("Cut off at the token limit · 0.0 s")


def test_the_menu_tells_apart_models_with_the_same_last_name(page, runtime, monkeypatch):
    monkeypatch.setattr(runtime, "model_names", ("Qwen/VL", "mine/VL", "other/Smol"))
    upload(page, CLIP)
    expect(page.locator("#model-name option")).to_have_text(["Qwen/VL", "mine/VL", "Smol"])
