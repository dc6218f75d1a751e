"""The start of the trial in tests/system/damage.py, and what the rest of it found."""

from contextlib import suppress

import av
import pytest

from framesift import Video
from framesift.video import VideoFile
from tests.support.barcode import AWKWARD, PLAYABLE, read_number
from tests.system import damage


def test_a_damaged_copy_gives_a_valid_result_or_a_video_error(tmp_path):
    originals = [AWKWARD / name for name in PLAYABLE]
    outcomes = {
        damage.use(*damage.make_copy(originals, 0, number, tmp_path), damage.LIMITS["With limits"])
        for number in range(40)
    }
    assert outcomes == set(damage.GOOD)


@pytest.mark.parametrize("number", [320, 603])
def test_damaged_av1_gives_the_same_frames_on_every_pass(number, tmp_path):
    originals = [AWKWARD / "av1.mp4"] * 46  # as many as the trial draws from
    path, _ = damage.make_copy(originals, 0, number, tmp_path)
    timelines = [VideoFile(path).timeline for _ in range(40)]
    assert timelines[0].damaged_times
    assert len({tuple(timeline.times) for timeline in timelines}) == 1


@pytest.mark.parametrize("from_end", [2, 3, 4])
@pytest.mark.parametrize("name", ["h264_bframes.mp4", "h264_bframes.avi", "hevc.mp4", "prores.mov"])
def test_damage_near_the_end_loses_no_frame_that_one_thread_decodes(name, from_end, tmp_path):
    data = bytearray((AWKWARD / name).read_bytes())
    with av.open(AWKWARD / name) as container:
        packet = [packet for packet in container.demux(video=0) if packet.size][-from_end]
    data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    (tmp_path / name).write_bytes(data)

    decoded = []
    with av.open(tmp_path / name) as container:
        container.streams.video[0].thread_count = 1
        for packet in container.demux(video=0):
            with suppress(av.FFmpegError):
                decoded += packet.decode()

    video = Video(tmp_path / name)
    assert len(video.timeline) == len(decoded)
    assert video.timeline.damaged_times
    assert read_number(video.images([len(decoded) - 1])[0]) == read_number(decoded[-1].to_image())
