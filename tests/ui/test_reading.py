"""What a row waits for, and what it is charged for."""

import threading
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from framesift import Video, select
from framesift.analysis import features
from framesift.budget import Budget
from framesift.selectors import InfoShot
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.session.rows import Row
from framesift.ui.session.store import SessionStore
from harness.browsing import picked, row

MEADOW = EXAMPLES["meadow"].video
SECONDS_A_FRAME = 1000  # on a made-up clock, so that real time counts for nothing


def test_uniform_shows_its_frames_before_the_scan_ends(page, monkeypatch):
    may_scan = threading.Event()
    scan = Video.scan
    monkeypatch.setattr(Video, "scan", lambda video: may_scan.wait() and scan(video))
    try:
        page.set_input_files("#upload", MEADOW)
        uniform = row(page, "uniform")
        expect(uniform.locator(".frames .picture > img")).to_have_count(6)
        assert picked(uniform) == select(MEADOW, k=6, sampler="uniform").indices
        expect(uniform).not_to_contain_text("distortion")
    finally:
        may_scan.set()
    expect(uniform).to_contain_text("distortion")
    expect(row(page, "sift").locator(".frames li")).to_have_count(6)


@pytest.mark.parametrize("rates", [(1, None, 1), (None, 1, None)])
def test_a_row_is_charged_for_its_own_frames_whatever_ran_before(rates, runtime, monkeypatch):
    def clock():
        return runtime.frames_embedded * SECONDS_A_FRAME + time.perf_counter()

    monkeypatch.setattr(features, "time", SimpleNamespace(perf_counter=clock))
    sessions = SessionStore(runtime, ServerLimits())
    session = sessions.find(sessions.begin())
    session.change_settings(rows=())
    session.open_video(MEADOW, "meadow.mp4")
    for rate in rates:
        sampler = InfoShot(backbone="resnet18", analysis_fps=rate)
        alone = Row(None, sampler, Budget(k=4), session.clip)
        alone.wait_for_video()
        alone.pick()
        frames = sampler.frames_to_embed(session.clip.video, 4)
        assert alone.seconds // SECONDS_A_FRAME == frames
    session.delete()
