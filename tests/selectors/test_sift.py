import itertools

import cv2
import numpy as np
import pytest

from framesift import Video, select
from framesift.analysis.events import transients
from framesift.selectors import Sift
from framesift.selectors.sift import coverage
from tests.support.barcode import AWKWARD, EXPECTED, PLAYABLE
from tests.support.clips import pan, texture, video_of


def with_flashes(frames, starts, length=2):
    frames = list(frames)
    for start in starts:
        frames[start : start + length] = [texture(1000 + start, frames[0].shape[1::-1])] * length
    return frames


def events_of(picks):
    return [pick for pick in picks.picks if pick.role == "event"]


@pytest.mark.parametrize("name", [name for name in PLAYABLE if EXPECTED[name]["flash"]])
def test_the_flash_in_each_awkward_file_is_picked(name):
    assert set(select(AWKWARD / name, k=2).indices) & set(EXPECTED[name]["flash"])


@pytest.mark.parametrize("fps", [10, 24, 60])
@pytest.mark.parametrize("shape", ["wide", "vertical", "letterboxed"])
def test_an_inset_is_reported_with_its_times_and_box(fps, shape):
    size = (120, 200) if shape == "vertical" else (200, 120)
    frames = pan(1, 5 * fps, size=size, pixels_per_frame=12 / fps)
    for frame in frames[2 * fps : 2 * fps + round(0.2 * fps)]:
        frame[50:90, 60:100] = texture(9, (40, 40), grain=5)
    for frame in frames if shape == "letterboxed" else []:
        frame[:20] = frame[-20:] = 0
    [pick] = events_of(select(video_of(frames, fps), k=3))
    assert (pick.event.start_seconds, pick.event.end_seconds) == pytest.approx((2, 2.2), abs=0.01)
    assert pick.event.box == pytest.approx(np.divide([60, 50, 100, 90], size * 2), abs=0.06)


@pytest.mark.parametrize("noise", [0, 4])
def test_a_still_video_spends_nothing_on_events_and_is_covered_evenly(noise):
    random, picture = np.random.default_rng(0), texture(0)
    grain = random.normal(0, noise, (240, *picture.shape))
    picks = select(video_of(list((picture + grain).clip(0, 255).astype(np.uint8))), k=8)
    assert {pick.role for pick in picks.picks} == {"cover"}
    assert picks.longest_gap_seconds < 2


def test_five_clear_inserts_get_five_picks():
    starts = [20, 70, 120, 170, 220]
    picks = select(video_of(with_flashes(pan(1, 260), starts)), k=6)
    assert [pick.index // 2 * 2 for pick in events_of(picks)] == starts


def test_a_fade_is_picked_at_its_peak():
    frames, picture = pan(1, 100), texture(5)
    for index, opacity in enumerate([0.2, 0.45, 0.7, 1, 0.6, 0.3], 50):
        frames[index] = cv2.addWeighted(picture, opacity, frames[index], 1 - opacity, 0)
    assert [pick.index for pick in events_of(select(video_of(frames), k=2))] == [53]


def test_blank_flashes_get_a_pick_only_when_there_is_nothing_better():
    frames = pan(1, 240)
    for start in 30, 90, 200:
        frames[start : start + 2] = [np.full_like(frames[0], 255)] * 2
    assert select(video_of(frames), k=6).reasons.count("blank flash") == 1
    picks = select(video_of(with_flashes(frames, [150])), k=6)
    assert not {30, 31, 90, 91, 200, 201} & set(picks.indices)
    assert [pick.index // 2 for pick in events_of(picks)] == [75]


@pytest.mark.parametrize("start", [0, 98])
def test_a_flash_at_either_end_is_picked(start):
    assert {start, start + 1} & set(
        select(video_of(with_flashes(pan(1, 100), [start])), k=4).indices
    )


def test_cuts_make_shots_and_no_events():
    picks = select(
        video_of([*pan(1, 60), *pan(2, 40), *pan(3, 90)]), k=3, sampler=Sift(doubtful_share=0)
    )
    assert picks.shot_starts == [0, 60, 100]
    assert picks.reasons == [f"typical of shot {shot}" for shot in (1, 2, 3)]


def test_a_frame_that_is_held_for_long_is_not_brief():
    frames = with_flashes(pan(1, 60), [30], length=1)
    times = np.arange(60) / 24 + 5 * (np.arange(60) > 30)
    picks = select(Video(frames, times=times), k=3)
    assert not events_of(picks) and 30 in picks.indices


def test_a_few_seconds_of_change_in_a_long_still_video_are_picked():
    frames = [texture(0, (64, 48))] * 1500
    frames[700:720] = pan(1, 20, size=(64, 48))
    assert set(select(video_of(frames, fps=10), k=4).indices) & set(range(700, 720))


def test_blank_frames_are_picked_only_to_close_a_gap():
    black = [np.zeros((120, 160, 3), np.uint8)] * 48
    assert min(select(video_of([*black, *pan(1, 192)]), k=8).indices) >= 48
    assert select(video_of([*black * 4, *pan(1, 48)]), k=8).longest_gap_seconds <= 3 * 10 / 8


def test_no_flash_is_lost_between_windows(monkeypatch):
    monkeypatch.setattr(transients, "WINDOW_SECONDS", 1)
    starts = range(20, 700, 41)  # prime, so they fall at every place in a window
    picks = select(video_of(with_flashes(pan(1, 720, size=(64, 48)), starts, length=5)), k=20)
    assert [round(pick.event.start_seconds * 24) for pick in events_of(picks)] == list(starts)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("backbone", [None, "hsv"])
def test_no_gap_is_longer_than_three_spacings_once_every_thing_is_seen(seed, backbone):
    random = np.random.default_rng(seed)
    still = [texture(0, (64, 48))] * int(random.integers(200, 400))
    busy = [f for shot in range(30) for f in pan(shot % 2, 6, size=(64, 48), pixels_per_frame=4)]
    video = video_of(with_flashes(still + busy if seed % 2 else busy + still, [190]))
    for k in 8, 13, 90:
        picks = select(video, k=k, sampler=Sift(backbone=backbone))
        assert picks.longest_gap_seconds <= 3 * video.timeline.duration / k + 1e-6


@pytest.mark.parametrize("seed", range(10))
def test_the_cheapest_path_is_the_cheapest_of_all(seed):
    costs, count = np.random.default_rng(seed).random((10, 9)), 1 + seed % 4

    def cost(path):
        return sum(costs[b, b - a - 1] for a, b in itertools.pairwise([0, *path, 9]))

    best = min(itertools.combinations(range(1, 9), count), key=cost)
    assert tuple(coverage._cheapest_path(costs, count)) == best


@pytest.mark.parametrize("k", [1, 2, 3, 8])
def test_a_flash_of_one_plain_colour_on_another_is_picked(k):
    frames = [np.full((120, 160, 3), 60, np.uint8)] * 100
    frames[40:42] = [np.full((120, 160, 3), (255, 0, 0), np.uint8)] * 2
    assert bool({40, 41} & set(select(video_of(frames), k=k).indices)) == (k > 1)
