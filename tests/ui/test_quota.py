"""When a Space borrows a GPU, and with whose token. The GPU is a scripted runtime."""

import threading
import time

import pytest
from gradio.context import LocalContext

from framesift import Video
from framesift.ui import launch
from framesift.ui.runtime import zerogpu
from harness.browsing import press, upload
from harness.visiting import Tab
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_bframes.mp4"


@pytest.fixture
def tokens():
    """The token of each call for a GPU."""
    return []


@pytest.fixture
def tab(runtime, tokens, monkeypatch):
    def on_gpu(name, frames):
        tokens.append(LocalContext.request.get().headers.get("x-ip-token"))
        yield runtime.embedder.embed(name, frames)

    monkeypatch.setenv("FRAMESIFT_MODELS", "scripted")
    monkeypatch.setattr(zerogpu.os, "register_at_fork", lambda **_: None)
    monkeypatch.setattr(zerogpu.spaces, "GPU", lambda *_, **__: on_gpu)
    monkeypatch.setattr(zerogpu.ZeroGpuRuntime, "_preload", lambda *_: None)
    app = launch(runtime=zerogpu.ZeroGpuRuntime(), block=False)
    with Tab(app.local_url) as tab:
        yield tab.act("set_backbone", backbone="resnet50")
    app.close()


def test_opening_a_video_makes_no_call(tab, tokens):
    row = tab.open_video(CLIP).settle().row("infoshot")
    assert tokens == [] and row.state == "waiting" and "quota" in row.html
    assert tab.act("run_row", row=row.id).settle().row("infoshot").indices
    assert len(tokens) == 1


def test_a_call_after_a_long_scan_has_the_newest_token(tab, tokens, monkeypatch):
    scan, may_scan = Video.scan, threading.Event()
    monkeypatch.setattr(Video, "scan", lambda video: may_scan.wait() and scan(video))
    tab.http.headers["x-ip-token"] = "before the scan"
    row = tab.open_video(CLIP).row("infoshot")
    tab.act("stop_row", row=row.id).act("run_row", row=row.id)
    tab.http.headers["x-ip-token"] = "newest"
    tab.act(None)
    may_scan.set()
    tab.settle()
    assert tokens == ["newest"] and not tab.errors


def test_the_page_brings_a_new_token_while_it_waits(page, runtime):
    runtime.is_slow = True
    upload(page, CLIP)
    press(page, "Ask")
    page.wait_for_selector("[data-finished=false]")
    with page.expect_request(lambda request: '"action":null' in (request.post_data or "")):
        page.clock.set_system_time(time.time() + 31)
