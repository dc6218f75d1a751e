"""Sift on what people upload: lectures, fixed cameras, edits and screen recordings."""

import cv2
import numpy as np
import pytest

from framesift import Video, select
from tests.support.clips import pan, texture, video_of

FPS = 10
SIZE = (192, 108)
WORDS = ["alpha", "model", "data", "frame", "graph", "result", "proof", "signal", "noise", "error"]


def room(seed=0):
    return cv2.GaussianBlur(texture(seed, SIZE, grain=24) // 2 + 60, None, 1.5)


def slide(seed, lines=4):
    """Return a page of text. The same seed gives the same first lines."""
    random, page = np.random.default_rng(seed), np.full((216, 384, 3), 240, np.uint8)
    page[:24] = 30, 60, 140
    for line in range(lines):
        words = " ".join(random.choice(WORDS, 4))
        cv2.putText(page, words, (12, 56 + 30 * line), 0, 0.55, (30, 30, 30), 1, cv2.LINE_AA)
    return cv2.resize(page, SIZE, interpolation=cv2.INTER_AREA)


def with_speaker(frames):
    frames = [frame.copy() for frame in frames]
    for frame, corner in zip(frames, pan(7, len(frames), size=(40, 30)), strict=True):
        frame[-30:, -40:] = corner
    return frames


def with_passer(frames, start, seconds, seed):
    for step in range(seconds * FPS):
        left = 10 + 150 * step // (seconds * FPS)
        frames[start + step] = frames[start + step].copy()
        frames[start + step][50:80, left : left + 14] = texture(seed, (14, 30), grain=7)


def filmed(frames, light=lambda index: 1):
    """Add a sensor's noise, in some light."""
    grain = np.random.default_rng(0).normal(0, 3, (7, *frames[0].shape)).astype(np.float32)
    return [
        cv2.convertScaleAbs(f * np.float32(light(i)) + grain[i % 7]) for i, f in enumerate(frames)
    ]


def joined(parts):
    """Return the frames of some parts, and where each part starts."""
    starts = np.cumsum([0, *map(len, parts)])[:-1].tolist()
    return [frame for part in parts for frame in part], starts


def seen(picks, starts):
    return set((np.searchsorted(starts, picks.indices, side="right") - 1).tolist())


def events_of(picks):
    return [pick for pick in picks.picks if pick.role == "event"]


@pytest.mark.parametrize("seed", range(3))
def test_each_slide_is_a_shot_with_one_pick_however_long_it_stays(seed):
    seconds = np.random.default_rng(seed).permutation([3, 3, 4, 5, 6, 9, 20, 40])
    frames, starts = joined([[slide(10 * seed + n)] * (s * FPS) for n, s in enumerate(seconds)])
    video = video_of(with_speaker(frames), FPS)
    picks = select(video, max_k=32)
    assert picks.shot_starts == starts
    assert picks.reasons == [f"typical of shot {number}" for number in range(1, 9)]
    assert seen(select(video, k=8), starts) == set(range(8))


@pytest.mark.parametrize("length", [40, 200])
def test_a_slide_that_returns_is_not_picked_again(length):
    frames, starts = joined([[slide(n)] * length for n in (1, 2, 1, 3)])
    picks = select(video_of(frames, FPS), max_k=8)
    assert seen(picks, starts) in ({0, 1, 3}, {1, 2, 3}) and len(picks) == 3


def test_an_event_stands_for_the_scene_around_it():
    frames = [slide(1).copy() for _ in range(200)]
    for frame in frames[90:93]:
        cv2.circle(frame, (160, 40), 16, (240, 160, 0), -1)
    assert select(video_of(frames, FPS), max_k=8).indices == [91]


def test_a_slide_is_picked_when_it_is_finished():
    steps = [[slide(1, lines)] * frames for lines, frames in [(1, 100), (2, 100), (4, 30)]]
    picks = select(video_of(joined([*steps, [slide(2)] * 50])[0], FPS), max_k=8)
    assert picks.shot_starts == [0, 230]
    assert len(picks) == 2 and 200 <= picks.indices[0] < 230


def test_no_half_faded_slide_is_picked():
    fade = [cv2.addWeighted(slide(1), 1 - step / 9, slide(2), step / 9, 0) for step in range(1, 9)]
    picks = select(video_of([slide(1)] * 40 + fade + [slide(2)] * 40, FPS), k=8)
    assert not set(picks.indices) & set(range(41, 47))


def test_a_screen_is_picked_when_it_has_loaded():
    loading, loaded = slide(1), slide(1)
    loading[30:80, 110:180] = 0
    loaded[30:80, 110:180] = texture(3, (70, 50))
    frames, starts = joined([[slide(1)] * 60, [loading] * 7, [loaded] * 60])
    assert seen(select(video_of(frames, FPS), k=2), starts) <= {0, 2}


@pytest.mark.parametrize("drift", [0, 0.15])
def test_passers_by_are_events_with_their_spans_and_boxes(drift):
    frames, visits = [room()] * 900, {100: 2, 330: 6, 500: 3, 760: 5}
    for start, seconds in visits.items():
        with_passer(frames, start, seconds, seed=start)
    video = video_of(filmed(frames, lambda index: 1 + drift * np.sin(index / 90)), FPS)
    picks = select(video, max_k=16)
    assert len(picks) <= 5 and picks.shot_starts == [0]
    for pick, (start, seconds) in zip(events_of(picks), visits.items(), strict=True):
        span = pick.event.start_seconds, pick.event.end_seconds
        assert span == pytest.approx((start / FPS, start / FPS + seconds), abs=0.3)
        left = 10 + 150 * (pick.index - start) // (seconds * FPS)
        assert pick.event.box == pytest.approx(
            np.divide([left, 50, left + 14, 80], SIZE * 2), abs=0.06
        )
        assert pick.reason == f"appears for {seconds} s"


@pytest.mark.parametrize(
    "light",
    [
        pytest.param(lambda index: 1 + 0.2 * np.sin(index / 50), id="drifting"),
        pytest.param(lambda index: 0.6 if 200 <= index < 400 else 1, id="switched"),
        pytest.param(lambda index: 1.4 if index % 70 == 35 else 1, id="camera flashes"),
        pytest.param(lambda index: min(1, abs(index % 150 - 75) / 5), id="dips to black"),
    ],
)
def test_a_change_of_light_is_no_new_thing(light):
    picks = select(video_of(filmed([room()] * 600, light), FPS), max_k=16)
    assert picks.reasons == ["typical of shot 1"] or (len(picks) == 1 and not events_of(picks))


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("seconds", [1.5, 5])
def test_an_insert_that_lingers_is_picked(seconds, whole):
    frames, _ = joined([pan(seed, 200, size=SIZE) for seed in range(3)])
    inside = range(260, 260 + int(seconds * FPS))
    region = np.s_[:, :] if whole else np.s_[20:50, 120:160]
    for index in inside:
        frames[index][region] = texture(9, SIZE, grain=5)[region]
    picks = select(video_of(frames, FPS), k=5)
    [pick] = [pick for pick in picks.picks if pick.index in inside]
    assert whole or pick.event.box == pytest.approx(
        np.divide([120, 20, 160, 50], SIZE * 2), abs=0.09
    )


def short_scenes(count):
    return [pan(100 + seed, 20, size=SIZE) for seed in range(count)]


def talking_face():
    frames = [room().copy() for _ in range(300)]
    for index, frame in enumerate(frames):
        if index % 11 < 3:
            cv2.ellipse(frame, (96, 70), (22, 14), 0, 0, 360, (120, 0, 0), -1)
    return frames


def running_captions():
    frames = [room().copy() for _ in range(300)]
    for index, frame in enumerate(frames):
        word = WORDS[index // 4 * 7 % len(WORDS)]
        cv2.putText(frame, word, (60, 95), 0, 0.6, (255, 255, 255), 2)
    return frames


def back_and_forth():
    there = pan(5, 12, size=SIZE, pixels_per_frame=3)
    return (there + there[-2:0:-1]) * 14


def the_same_flash_again():
    return [texture(9, SIZE) if index % 25 == 12 else room() for index in range(300)]


@pytest.mark.parametrize(
    "restless", [talking_face, running_captions, back_and_forth, the_same_flash_again]
)
def test_what_keeps_recurring_crowds_out_no_scene(restless):
    frames, starts = joined([restless(), *short_scenes(6)])
    assert seen(select(video_of(frames, FPS), k=8), starts) == set(range(7))


def test_many_flashes_crowd_out_no_scene():
    frames, starts = joined([pan(1, 300, size=SIZE), *short_scenes(4)])
    for index in range(10, 290, 14):
        frames[index] = texture(index, SIZE)
    picks = select(video_of(frames, FPS), k=12)
    assert seen(picks, starts) == set(range(5)) and len(events_of(picks)) >= 5


def test_scenes_that_dissolve_are_shots():
    first, second = pan(1, 100, size=SIZE), pan(2, 100, size=SIZE)
    for step in range(10):
        second[step] = cv2.addWeighted(first[-1], 1 - step / 10, second[step], step / 10, 0)
    picks = select(video_of(first + second, FPS), k=2)
    assert picks.shot_starts == pytest.approx([0, 105], abs=3)
    assert picks.indices[0] < 100 and picks.indices[1] >= 110


def test_a_brief_picture_after_a_brief_shot_is_picked():
    parts = [pan(1, 100), pan(2, 19), [texture(9)] * 10, pan(3, 100)]
    frames, starts = joined(parts)
    assert seen(select(video_of(frames), k=4), starts) == set(range(4))


@pytest.mark.parametrize("fps", [12, 240])
def test_lengths_are_in_seconds_at_any_rate(fps):
    frames = pan(1, 4 * fps, size=(96, 54), pixels_per_frame=6 / fps)
    for frame in frames[2 * fps : 2 * fps + round(0.7 * fps)]:
        frame[10:30, 50:80] = texture(9, (30, 20), grain=4)
    [pick] = events_of(select(video_of(frames, fps), k=2))
    assert pick.reason == "brief event"
    assert (pick.event.start_seconds, pick.event.end_seconds) == pytest.approx((2, 2.7), abs=0.05)


def test_a_slide_show_with_one_frame_a_slide_is_seen_whole():
    video = Video([slide(n) for n in range(6)], times=[0, 3, 100, 104, 900, 903])
    assert select(video, max_k=16).indices == list(range(6))


@pytest.mark.parametrize("seed", range(8))
def test_any_mixture_gives_true_picks(seed):
    random = np.random.default_rng(seed)
    makers = [
        lambda n, count: [slide(n)] * count,
        lambda n, count: pan(n, count, size=SIZE, pixels_per_frame=n % 5),
        lambda n, count: [np.full((108, 192, 3), n % 2 * 255, np.uint8)] * count,
    ]
    parts = [makers[random.integers(3)](n, random.choice([1, 2, 9, 60])) for n in range(12)]
    frames, _ = joined(parts)
    times = np.cumsum(random.choice([0.01, 0.1, 0.1, 2], len(frames)))
    video = Video(frames, times=times - times[0])
    for k in 1, 5, 40:
        exact, at_most = select(video, k=k), select(video, max_k=k)
        assert len(set(exact.indices)) == min(k, len(frames))
        assert 1 <= len(set(at_most.indices)) == len(at_most) <= k
        for pick, seconds in zip(exact.picks, exact.times, strict=True):
            assert (pick.event is None) == (pick.role == "cover" or pick.reason == "blank flash")
            if pick.event:
                left, top, right, bottom = pick.event.box
                assert pick.event.start_seconds <= seconds < pick.event.end_seconds
                assert 0 <= left < right <= 1 and 0 <= top < bottom <= 1
