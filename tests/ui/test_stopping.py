"""Work that is stopped stays stopped, and all of it goes on at Resume."""

import threading

import pytest

from framesift import Video, example
from framesift.progress import report
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.session.actions import perform
from framesift.ui.session.rows import Row
from framesift.ui.session.settings import RowSpec
from framesift.ui.session.store import SessionStore
from tests.support.barcode import AWKWARD
from tests.support.sessions import finish

CLIP = AWKWARD / "h264_bframes.mp4"
PATIENCE_SECONDS = 120


@pytest.fixture
def session(runtime):
    sessions = SessionStore(runtime, ServerLimits())
    session = sessions.find(sessions.begin())
    session.change_settings(rows=(RowSpec("uniform"),))
    yield session
    session.delete()


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def wait_at(gate):
    """Like real work, it reports, and so can be stopped."""
    while not gate.wait(0.01):
        report("Waiting for the test", 0, None)


def hold(monkeypatch, owner, name, gate):
    method = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: wait_at(gate) or method(*arguments))


def test_a_row_that_is_resumed_with_the_rest_is_asked_too(session, monkeypatch, gate):
    hold(monkeypatch, Row, "pick", gate)
    session.open_video(CLIP, "clip.mp4")
    [row] = session.rows
    perform(session, "ask", {"question": "What?"})
    perform(session, "stop_row", {"row": row.spec.id})
    session.asking.job.follow()
    gate.set()
    perform(session, "resume", {})
    finish(session)
    assert session.asking.answer_for(row).finished


def test_a_question_that_was_stopped_is_not_asked_again_unbidden(
    session, runtime, monkeypatch, gate
):
    hold(monkeypatch, Row, "pick", gate)
    session.open_video(CLIP, "clip.mp4")
    perform(session, "ask", {"question": "What?"})
    job = session.asking.job
    while job.progress.stage != "Waiting for frames":
        assert not job._ended.wait(0.01)
    perform(session, "stop", {})
    assert job._ended.wait(PATIENCE_SECONDS)
    gate.set()
    perform(session, "set_budget", {"k": 3})
    finish(session)
    assert session.asking.job.state == "stopped" and not runtime.batches


def test_resume_is_offered_when_only_the_reading_was_stopped(session, monkeypatch, gate):
    hold(monkeypatch, Video, "scan", gate)
    session.open_video(example("meadow"), "meadow.mp4")
    session.rows[0].job.follow()  # Uniform needs no scan of this file
    perform(session, "stop", {})
    assert session.has_stopped_work
    gate.set()
    perform(session, "resume", {})
    finish(session)
    assert session.clip.is_read and session.finding.state == "done"
    assert not session.has_stopped_work


def test_a_dialogs_work_goes_on_after_an_absence(session, gate):
    session.open_dialog("download", lambda folder: wait_at(gate) or folder)
    session.stop()
    gate.set()
    session.resume()
    finish(session)
    assert session.dialog.job.state == "done" and session.dialog.job.result.is_dir()
