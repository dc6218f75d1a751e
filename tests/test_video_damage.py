"""The start of the trial in benchmarks/damage.py, and what the rest of it found."""

import pytest

from benchmarks import damage
from framesift.video import VideoFile

from .barcode import AWKWARD, PLAYABLE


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
