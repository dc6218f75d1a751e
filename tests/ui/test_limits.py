"""The operator's limits, the password, the pool that visitors share, and what they cannot reach."""

import errno
import os
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from gradio_client import Client, handle_file
from PIL import Image

from framesift.ui import launch
from framesift.ui.resources import costs, pool, storage
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.resources.jobs import stop_all
from framesift.ui.resources.limits import MB, ServerLimits
from framesift.ui.resources.pool import DISK_FULL, OverCapacityError
from framesift.ui.session import store, thumbnails
from framesift.ui.session.actions import perform
from framesift.ui.session.store import SessionStore
from harness.browsing import PATIENCE_MS
from harness.visiting import Tab
from tests.support.barcode import AWKWARD

PASSWORD = "sésame"
SMALL = AWKWARD / "h264_bframes.mp4"
STRICT = ServerLimits(upload_mb=1, frames=200, picture_megapixels=1, k=5, question_characters=30)


@pytest.fixture(scope="module")
def strict(scripted):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FRAMESIFT_PASSWORD", PASSWORD)
        app = launch(runtime=scripted, limits=STRICT, block=False)
    yield app.local_url
    app.close()


@pytest.fixture
def tab(strict, runtime):
    with Tab(strict, PASSWORD) as tab:
        yield tab


def uploaded_files():
    return {path for path in storage.uploads().rglob("*") if path.is_file()}


def open_small(sessions):
    session = sessions.find(sessions.begin())
    session.open_video(SMALL, "small.mp4")
    for job in session.jobs:
        job.follow()
    stop_all(patience_seconds=120)  # the prefetching of thumbnails, which reserves memory
    return session


def test_limits_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("FRAMESIFT_LIMIT_UPLOAD_MB", "50")
    assert ServerLimits.from_environment() == ServerLimits(upload_mb=50)
    monkeypatch.setenv("FRAMESIFT_LIMIT_K", "0")
    with pytest.raises(ValueError, match="FRAMESIFT_LIMIT_K must be a whole number"):
        ServerLimits.from_environment()


def test_a_ten_minute_4k_phone_video_is_within_the_defaults():
    ServerLimits().for_video.check("phone.mov", seconds=600, frames=36_000, size=(3840, 2160))
    assert ServerLimits().upload_mb * MB > 600 * 100e6 / 8  # at 100 Mbit/s


def test_the_password_covers_the_page_files_and_the_api(strict, tab):
    picture = tab.open_video(SMALL).settle().row("sift").pictures[0]
    assert tab.http.get(picture).status_code == 200
    before = uploaded_files()
    with httpx.Client(base_url=strict) as stranger:
        assert stranger.post("login", data={"username": "a", "password": "no"}).status_code == 400
        replies = [stranger.get(route) for route in (picture, "config", "gradio_api/info")]
        for route in "queue/join", "call/select", "component_server":
            replies.append(stranger.post(f"gradio_api/{route}", json={"data": []}))
        replies.append(stranger.post("gradio_api/upload", files={"files": b"data"}))
    assert {reply.status_code for reply in replies} == {401}
    assert uploaded_files() <= before


def test_the_page_works_in_a_browser_after_the_password(strict, browser, runtime):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(strict)
    page.locator("input[type=text]").fill("anyone")
    page.locator("input[type=password]").fill(PASSWORD)
    page.get_by_role("button", name="Login").click()
    page.set_input_files("#upload", {"name": "a.mp4", "mimeType": "", "buffer": bytes(MB + 1)})
    page.get_by_text("over the limit of 1 MB").first.wait_for()
    page.click("[data-example=meadow]")
    page.wait_for_selector(".status:empty", state="attached")
    page.set_input_files("#upload", SMALL)
    page.wait_for_function("document.querySelector('.frames .picture > img')?.naturalWidth")
    page.close()


@pytest.mark.parametrize("says_its_length", [True, False])
def test_an_upload_over_the_limit_is_refused_and_leaves_nothing(tab, says_its_length):
    before = uploaded_files()
    form = tab.http.build_request("POST", "gradio_api/upload", files={"files": bytes(2 * MB)})
    body, headers = form.read(), {"content-type": form.headers["content-type"]}
    content = body if says_its_length else iter([body[:MB], body[MB:]])
    reply = tab.http.post(form.url, content=content, headers=headers)
    assert (reply.status_code, reply.text) == (413, "The file is over the limit of 1 MB.")
    assert uploaded_files() <= before


def test_the_page_names_each_limit(tab, tmp_path):
    assert "limit of 200 frames" in tab.act("open_example", example="meadow").errors[0]
    assert len(tab.open_video(SMALL).settle().row("sift").indices) == STRICT.k
    assert "limit of 5." in tab.act("set_budget", k=6).errors[0]
    assert "limit of 30 for a question" in tab.act("ask", question="?" * 31).errors[0]
    assert "limit of 5." in tab.act("set_budget", unit="fps", fps=99).settle().errors[0]

    Image.new("1", (1001, 1000)).save(tmp_path / "large.png")
    Image.new("L", (8, 8)).save(tmp_path / "program.eps")
    for name, cause in ("large.png", "limit of 1 megapixels"), ("program.eps", "must be one of"):
        tab.act("show_flash", playhead=0)
        own = tab.upload(tmp_path / name)
        assert cause in tab.act("upload_flash_picture", own=own, own_name=name).settle().text


def test_the_api_names_each_limit(strict, tmp_path):
    client = Client(strict, auth=("me", PASSWORD), verbose=False, analytics_enabled=False)
    (tmp_path / "large.mp4").write_bytes(bytes(MB + 1))
    for changes, cause in [
        ({"k": 6}, "limit of 5"),
        ({"question": "?" * 31}, "limit of 30"),
        ({"model": "someone/else"}, "model must be one of scripted, another"),
        ({"video": handle_file(EXAMPLES["meadow"].video)}, "limit of 200 frames"),
        ({"video": handle_file(tmp_path / "large.mp4")}, "maximum file size of 1048576"),
    ]:
        with pytest.raises(Exception, match=cause):
            arguments = {"video": handle_file(SMALL), "question": "What?", **changes}
            client.predict(**arguments, api_name="/ask")
    client.close()


def test_the_server_fetches_no_address_and_takes_no_huge_message(tab):
    with socket.create_server(("127.0.0.1", 0)) as bait:
        address = f"http://127.0.0.1:{bait.getsockname()[1]}/a.mp4"
        for path in address, f"{address}/{'../' * 20}{tab.upload(SMALL)}", str(SMALL):
            file = {"path": path, "meta": {"_type": "gradio.FileData"}}
            for data in [file, "sift", 4, ""], [None, "sift", 4, [{"deep": file}]]:
                reply = tab.http.post("gradio_api/call/select", json={"data": data})
                assert reply.status_code == 422 and "fetches no address" in reply.text
        assert tab.http.get(f"gradio_api/file={address}").text == "Not served here."
        assert not select.select([bait], [], [], 0)[0]
    reply = tab.http.post("gradio_api/component_server", content=bytes(MB + 1))
    assert "limit of 1 MB" in reply.text


def test_a_visitor_cannot_reach_what_another_has(strict, tab):
    upload = tab.upload(SMALL)
    tab.act("open_upload", video=upload, video_name="private.mp4").act("ask", question="Secret?")
    theirs = tab.settle().row("sift")
    picture = theirs.pictures[0].removeprefix("gradio_api/file=")
    video = next(storage.root().rglob("private.mp4"))

    with Tab(strict, PASSWORD) as other:
        folders = [str(folder) for folder in video.parents if folder.is_relative_to(storage.root())]
        roundabout = f"{folders[-2]}/%2E%2E/{upload.removeprefix(folders[-1])}"
        for path in upload, roundabout, *folders:
            for route in "file=", "file/":
                assert other.http.get(f"gradio_api/{route}{path}").status_code == 403
        for path in picture, str(video):
            assert "upload has gone" in other.act("open_upload", video=path).errors[0]
        other.open_video(SMALL).settle()
        for action in "show_prompt", "show_matrix", "stop_row":
            assert "no longer on the page" in other.act(action, row=theirs.id).errors[0]
        assert other.row("sift").answer is None and "private" not in other.text
        assert not set(other.row("sift").pictures) & set(theirs.pictures)


def test_a_full_disk_is_explained_and_the_page_carries_on(tab, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(thumbnails, "_save", fail)
        assert set(tab.open_video(SMALL).settle().errors) == {DISK_FULL}
        patch.setattr(pool.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        refusal = tab.send(SMALL)
        assert (refusal.status_code, refusal.text) == (507, DISK_FULL)
    assert not tab.open_video(SMALL).settle().errors


@pytest.mark.parametrize("resource", ["memory", "disk"])
def test_those_who_have_gone_make_room_and_those_present_never_do(runtime, resource, monkeypatch):
    sessions = SessionStore(runtime, ServerLimits(memory_mb=1000, disk_mb=1000))
    present, gone = open_small(sessions), open_small(sessions)
    gone.presence.gradio_hash = "closed tab"
    monkeypatch.setattr(store, "GRACE_SECONDS", 0)
    sessions.leave("closed tab")
    while not gone.presence.is_gone:
        time.sleep(0.01)
    sessions.tidy()
    assert gone.folder.exists()
    with pytest.raises(OverCapacityError, match=f"limit of 1,000 MB of {resource}"):
        if resource == "memory":
            sessions.pool.require_memory(1000 * MB)
        else:
            sessions.pool.reserve_disk(1000 * MB)
    assert present.folder.exists() and not gone.folder.exists()
    present.delete()


def test_work_that_does_not_fit_is_refused_and_memory_comes_back(runtime):
    sessions = SessionStore(runtime, ServerLimits(memory_mb=1000))
    session = open_small(sessions)
    with sessions.pool.reserving_memory(1000 * MB - sessions.pool.memory_bytes):
        perform(session, "set_backbone", {"backbone": "resnet50"})
        session.rows[1].job.follow()
    assert "limit of 1,000 MB of memory" in session.rows[1].job.error
    perform(session, "run_row", {"row": session.rows[1].spec.id})
    session.rows[1].job.follow()
    assert session.rows[1].selection
    session.delete()
    while sessions.pool.memory_bytes:  # until the fetch of pictures has unwound
        time.sleep(0.05)


def test_a_video_that_there_was_no_room_to_scan_needs_no_second_upload(runtime, monkeypatch):
    monkeypatch.setattr(costs, "SCAN_BYTES_PER_FRAME", MB)
    sessions = SessionStore(runtime, ServerLimits(memory_mb=1000))
    room = costs.decoding((320, 240)) + 30 * MB  # to open it, but not for its 100 frames
    with sessions.pool.reserving_memory(1000 * MB - room):
        session = open_small(sessions)
    assert "limit of 1,000 MB of memory" in session.clip.reading.error
    perform(session, "read_again", {})
    session.rows[0].job.follow()
    assert session.rows[0].selection
    session.delete()


def test_a_crowd_ends_empty_sessions_and_then_is_refused(runtime, monkeypatch):
    monkeypatch.setattr(store, "MOST_SESSIONS", 2)
    sessions = SessionStore(runtime, ServerLimits())
    first, empty = open_small(sessions), sessions.begin()
    second = open_small(sessions)
    assert sessions.find(empty) is None
    with pytest.raises(OverCapacityError, match="limit of 2 visitors"):
        sessions.begin()
    for session in first, second:
        assert session.clip.path.exists()
        session.delete()


def test_an_upload_is_deleted_once_it_has_had_time_to_be_taken(tab, runtime):
    old, new = tab.upload(SMALL), tab.upload(AWKWARD / "hevc.mp4")
    tab.act("open_upload", video=old).settle()
    for path in old, Path(old).parent:
        os.utime(path, (0, 0))
    SessionStore(runtime, ServerLimits()).tidy()
    assert not Path(old).exists() and Path(new).exists()


def test_an_upload_that_pauses_is_not_deleted(tab, runtime, monkeypatch):
    content = SMALL.read_bytes()
    form = tab.http.build_request("POST", "gradio_api/upload", files={"files": content})
    body, headers = form.read(), {"content-type": form.headers["content-type"]}
    before, now = uploaded_files(), time.time

    def pieces():
        yield body[:1000]
        while not uploaded_files() - before:
            time.sleep(0.05)
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: now() + 165)
            SessionStore(runtime, ServerLimits()).tidy()
        yield body[1000:]

    [path] = tab.http.post(form.url, content=pieces(), headers=headers).json()
    assert Path(path).read_bytes() == content


def test_an_upload_that_stalls_for_good_is_refused_and_leaves_nothing(runtime):
    app = launch(runtime=runtime, limits=ServerLimits(keep_minutes=0.01), block=False)
    form = httpx.Request("POST", app.local_url, files={"files": bytes(2000)})
    before = uploaded_files()
    with closing(HTTPConnection("127.0.0.1", app.server_port)) as connection:
        connection.request("POST", "/gradio_api/upload", form.read()[:1000], dict(form.headers))
        reply = connection.getresponse()
        assert (reply.status, reply.read()) == (408, b"The upload stalled.")
    app.close()
    assert uploaded_files() <= before


def test_a_crowd_does_not_end_the_session_of_someone_who_is_uploading(page, servers, monkeypatch):
    held = []
    page.route("**/gradio_api/upload*", lambda route: held.append(route))
    with page.expect_request("**/gradio_api/upload*"):
        page.set_input_files("#upload", SMALL)
    page.wait_for_timeout(2000)  # for the page to tell the server
    monkeypatch.setattr(store, "MOST_SESSIONS", 2)
    for _ in range(100):  # more than all the sessions that other tests have left
        with suppress(KeyError):  # refused, as the server is full
            Tab(servers["scripted"]).close()
    held[0].continue_()
    page.wait_for_selector(".frames .picture > img, .status:has-text('ended')")
    assert page.locator(".status").text_content() == ""


def test_wrong_passwords_take_turns_and_hold_up_nobody_who_is_signed_in(strict, tab):
    def guess(password):
        form = {"username": "a", "password": password}
        return httpx.post(f"{strict}login", data=form, timeout=None).status_code

    start = time.monotonic()
    with ThreadPoolExecutor() as threads:
        statuses = threads.map(guess, ["a", "b", "c"])
        assert not tab.act("set_budget", k=3).errors
        assert list(statuses) == [400] * 3
    assert guess(PASSWORD) == 200
    assert time.monotonic() - start >= 3  # each wrong one costs a second, on any machine


def test_sigterm_deletes_every_file_and_a_start_deletes_what_a_kill_left(tmp_path):
    (left := tmp_path / f"{storage.PREFIX}killed").mkdir()
    (left / storage.LOCK_NAME).touch()
    environment = {**os.environ, "TMPDIR": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, "-m", "framesift", "app", "--no-browser"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            url = next(line.split()[-1] for line in app.stdout if "local URL" in line)
            assert url.startswith("http://127.0.0.1:") and not left.exists()
            with Tab(url) as tab:
                tab.act("set_backbone", backbone="hsv").open_video(SMALL)
            assert list(tmp_path.rglob("*.mp4"))
        finally:
            app.send_signal(signal.SIGTERM)
        assert app.wait() == 0
    assert not list(tmp_path.glob(f"{storage.PREFIX}*")) and not list(tmp_path.rglob("*.mp4"))
