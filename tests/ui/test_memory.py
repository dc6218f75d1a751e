"""The server's memory."""

import platform
import subprocess
import sys

import pytest
from PIL import Image

from framesift.ui.resources import costs, storage
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.session.actions import perform
from framesift.ui.session.store import SessionStore
from tests.support.barcode import AWKWARD

THREADS_THAT_FREE_ALL = """
import threading, numpy as np, psutil
from framesift.ui import launch
from framesift.ui.resources.malloc import return_freed_memory

def hold_and_free(together):
    arrays = [np.ones(megabytes * 2**20, np.uint8) for megabytes in (4, 8, 12)]
    together.wait()

launch(block=False)
np.ones(30 * 2**20, np.uint8)  # from now on, glibc takes blocks of this size from its heaps
before, together = psutil.Process().memory_info().rss, threading.Barrier(12)
threads = [threading.Thread(target=hold_and_free, args=[together]) for _ in range(12)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
return_freed_memory()
print((psutil.Process().memory_info().rss - before) // 2**20)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps it")
def test_what_ended_jobs_have_freed_goes_back_to_the_system():
    output = subprocess.check_output([sys.executable, "-c", THREADS_THAT_FREE_ALL], text=True)
    assert int(output.split()[-1]) < 100, "of the 288 MB that were freed"


@pytest.fixture
def session(runtime):
    sessions = SessionStore(runtime, ServerLimits(memory_mb=1000))
    session = sessions.find(sessions.begin())
    yield session
    session.delete()


def finish(session):
    for job in session.jobs:
        job.follow()


def test_what_a_video_keeps_is_measured_and_is_within_what_was_reserved(session):
    perform(session, "open_example", {"example": "meadow"})
    finish(session)
    clip = session.clip
    frames, scanned = len(clip.video.timeline), clip.kept_bytes
    assert clip.video.scan().histograms.nbytes < scanned <= frames * costs.SCAN_BYTES_PER_FRAME
    perform(session, "set_backbone", {"backbone": "resnet18"})
    finish(session)
    assert clip.kept_bytes - scanned == clip.video.features("resnet18").nbytes


def test_a_picture_to_hide_counts_against_the_limit(session):
    storage.uploads().mkdir(exist_ok=True)
    picture = storage.new_folder(storage.uploads()) / "large.png"
    Image.new("1", (8000, 8000)).save(picture)  # a gigabyte, on its way to RGB
    session.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    fields = {"picture": "cat", "own": picture, "pattern": "cut", "seconds": 1, "frames": 2}
    perform(session, "hide_flash", fields)
    finish(session)
    assert "limit of 1,000 MB of memory" in session.dialog.job.error
