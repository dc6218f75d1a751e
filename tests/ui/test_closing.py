"""What a server does by itself while it runs, and what is left of it once it is closed."""

import threading
import time
from contextlib import closing
from pathlib import Path

from framesift.ui import launch
from framesift.ui.resources import storage
from framesift.ui.session import store
from framesift.ui.session.presence import Presence
from harness.visiting import Tab
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_bframes.mp4"


def wait_until_deleted(path):
    while path.exists():
        time.sleep(0.05)


def open_as(tab, name):
    """Open the clip under a name. Return the upload, and the session's copy of it."""
    upload = tab.upload(CLIP)
    tab.act("open_upload", video=upload, video_name=name).settle()
    return Path(upload), next(storage.root().rglob(name))


def tidying_threads():
    return {thread for thread in threading.enumerate() if thread.name == "framesift-tidy"}


def test_a_running_server_deletes_an_idle_session_by_itself(runtime, monkeypatch):
    monkeypatch.setattr(store, "TIDY_SECONDS", 0.1)
    with closing(launch(runtime=runtime, block=False)) as app, Tab(app.local_url) as tab:
        _, copy = open_as(tab, "idle.mp4")
        monkeypatch.setattr(Presence, "idle_seconds", float("inf"))
        wait_until_deleted(copy)
        assert app.is_running


def test_a_closed_server_leaves_no_thread_no_work_and_no_files(runtime, monkeypatch):
    others = tidying_threads()
    with closing(launch(runtime=runtime, block=False)) as app, Tab(app.local_url) as tab:
        [tidying] = tidying_threads() - others
        upload, copy = open_as(tab, "closed.mp4")
        runtime.is_slow = True
        tab.act("ask", question="What?")
        while not runtime.batches:
            time.sleep(0.05)
        monkeypatch.setattr(store, "UPLOAD_SECONDS", 0)

    assert not copy.exists()
    runtime.answer_closed.wait()
    tidying.join()
    wait_until_deleted(upload)
