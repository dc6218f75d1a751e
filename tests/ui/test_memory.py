"""The server's memory."""

import gc
import platform
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from framesift import select
from framesift.ui.resources import costs, storage
from framesift.ui.resources.jobs import stop_all
from framesift.ui.resources.limits import MB, ServerLimits
from framesift.ui.resources.metered_video import MeteredVideo
from framesift.ui.resources.pool import OverCapacityError, ResourcePool
from framesift.ui.session.actions import perform
from framesift.ui.session.store import SessionStore
from framesift.video import Timeline, write_h264
from tests.support.barcode import AWKWARD
from tests.support.clips import texture
from tests.support.colours import COLOUR_EMBEDDER
from tests.support.sessions import finish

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


def test_what_a_video_keeps_is_measured_and_is_within_what_was_reserved(session):
    perform(session, "open_example", {"example": "meadow"})
    finish(session)
    clip = session.clip
    frames, scanned = len(clip.video.timeline), clip.kept_bytes
    scan, outline = clip.video.scan(), clip.video.outline()
    assert (
        scanned
        > scan.histograms.nbytes + scan.contrast_maps.nbytes + outline.views.looks.maps.nbytes
    )
    assert scanned <= frames * costs.SCAN_BYTES_PER_FRAME
    perform(session, "set_backbone", {"backbone": "resnet18"})
    finish(session)
    assert clip.kept_bytes - scanned == clip.video.features("resnet18").nbytes


@contextmanager
def tracing():
    """Give a dict that gains the bytes kept by the block, and the most that it took."""
    stop_all(patience_seconds=120)  # or the work of earlier tests' tabs would be traced too
    figures = {}
    tracemalloc.start()
    try:
        yield figures
        gc.collect()
        figures["kept"], figures["peak"] = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()


def busy_video(path, fps, seconds):
    """Write a video with a new scene every two seconds, and an inset that flashes twice in each."""
    scenes = [texture(seed, (128, 96)) for seed in range(50)]

    def picture(index):
        frame = scenes[int(index / fps / 2) % 50].copy()
        if index % max(2, round(fps)) == 1:
            frame[20:60, 30:70] = scenes[index % 47][:40, :40]
        return frame

    count = round(fps * seconds)
    timeline = Timeline(np.arange(count) / fps, seconds)
    write_h264(path, map(picture, range(count)), timeline, size=(128, 96))
    return path


@pytest.mark.parametrize(("fps", "seconds"), [(0.05, 2000), (2, 400), (24, 30), (120, 12)])
def test_sifts_memory_is_reserved_and_then_measured_at_any_rate(fps, seconds, tmp_path):
    select(AWKWARD / "h264_open_gop.mp4")  # so that what is imported or cached once is not traced
    pool = ResourcePool(ServerLimits(), evict=lambda: False)
    video = MeteredVideo(busy_video(tmp_path / "busy.mp4", fps, seconds), COLOUR_EMBEDDER, pool)
    frames = round(fps * seconds)

    with tracing() as scanning:
        video.scan()
    scan_bytes = video.kept_bytes
    assert scan_bytes == pytest.approx(scanning["kept"], rel=0.1)
    assert scanning["peak"] < costs.scanning(frames, seconds) + costs.decoding(video.header.size)

    with tracing() as outlining:
        video.outline()
    assert video.kept_bytes - scan_bytes == pytest.approx(outlining["kept"], rel=0.1)
    assert outlining["peak"] < costs.outlining(frames, seconds)

    with tracing() as picking:
        select(video, k=16)
    assert picking["peak"] < costs.ranking(frames, seconds) + frames * costs.PICKING_BYTES_PER_FRAME


def test_an_outline_that_there_is_no_room_for_is_refused():
    pool = ResourcePool(ServerLimits(memory_mb=1000), evict=lambda: False)
    video = MeteredVideo(AWKWARD / "h264_open_gop.mp4", COLOUR_EMBEDDER, pool)
    video.scan()
    with pool.reserving_memory(990 * MB), pytest.raises(OverCapacityError):
        select(video)
    assert len(select(video)) == 16


def test_a_picture_to_hide_counts_against_the_limit(session):
    storage.uploads().mkdir(exist_ok=True)
    picture = storage.new_folder(storage.uploads()) / "large.png"
    Image.new("1", (8000, 8000)).save(picture)  # a gigabyte, on its way to RGB
    session.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    session.open_dialog("flash")
    perform(session, "upload_flash_picture", {"own": picture, "own_name": picture.name})
    finish(session)
    assert "limit of 1,000 MB of memory" in session.dialog.job.error
