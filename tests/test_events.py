import cv2
import numpy as np
import pytest

from framesift import InputError, find_events
from framesift.ui.resources.bundled import EXAMPLES
from framesift.video import VideoFile
from tests.support.clips import pan, texture, video_of


def test_every_event_is_listed_whatever_the_budget():
    frames, starts = pan(1, 900), range(20, 880, 40)
    for start in starts:
        frames[start : start + 3] = [texture(start)] * 3
    events = find_events(video_of(frames))
    assert sorted(round(event.start_seconds * 24) for event in events) == list(starts)
    assert [event.score for event in events] == sorted((e.score for e in events), reverse=True)
    for event in events:
        assert event.start_seconds <= event.seconds < event.end_seconds
        assert event.seconds == pytest.approx(event.index / 24)
        assert 0.5 <= event.score < 0.9995


def brighter(frames):
    frames[60] = cv2.convertScaleAbs(frames[60], alpha=1.3)


def repeated(frames):
    for start in 30, 70, 110, 150:
        frames[start : start + 3] = [texture(7)] * 3


def quick_cuts(frames):
    frames[30:102] = [frame for seed in range(12) for frame in pan(20 + seed, 6)]


@pytest.mark.parametrize("distraction", [brighter, repeated, quick_cuts])
def test_a_foreign_inset_outranks(distraction):
    frames = pan(1, 400)
    distraction(frames)
    for frame in frames[300:304]:
        frame[40:80, 60:110] = texture(9, (50, 40), grain=5)
    first, *_ = find_events(video_of(frames), min_score=0)
    assert 300 <= first.index < 304
    assert first.box == pytest.approx(np.divide([60, 40, 110, 80], (160, 120) * 2), abs=0.06)


def test_a_picture_that_interrupts_a_shot_for_seconds_is_an_event():
    frames = pan(1, 400)
    frames[200:272] = [texture(9)] * 72
    [event] = find_events(video_of(frames))
    assert (event.start_seconds, event.end_seconds) == pytest.approx((200 / 24, 272 / 24))


def test_ordinary_shots_and_a_single_frame_have_no_events():
    assert find_events(video_of([f for seed in range(5) for f in pan(seed, 60)])) == []
    assert find_events(video_of(pan(1, 1)), min_score=0) == []


@pytest.mark.parametrize("min_score", [-0.1, 2, "0.5", True, float("nan")])
def test_a_bad_threshold_is_refused(min_score):
    with pytest.raises(InputError, match="min_score must be"):
        find_events(video_of(pan(1, 2)), min_score=min_score)


def test_what_happens_meanwhile_costs_an_insert_nothing():
    frames = [texture(0).copy() for _ in range(400)]
    for frame in frames[96:264]:
        frame[10:50, 10:60] = texture(9, (50, 40), grain=5)
    [alone] = find_events(video_of(frames))
    assert (alone.start_seconds, alone.end_seconds) == pytest.approx((4, 11))
    for start in 120, 160, 200, 240:
        for frame in frames[start : start + 3]:
            frame[80:110, 110:150] = texture(start, (40, 30), grain=5)
    [inset] = [event for event in find_events(video_of(frames)) if event.box[0] < 0.2]
    assert inset.score == pytest.approx(alone.score, abs=0.05)


def test_a_flash_inside_a_cutaway_hides_neither():
    frames = pan(1, 340, pixels_per_frame=0.1)
    frames[120:216] = [texture(9)] * 96
    frames[170] = texture(8)
    events = find_events(video_of(frames))
    assert sorted(round(event.start_seconds * 24) for event in events) == [120, 170]


def test_no_frame_is_listed_twice():
    """Footage that turns round makes several events at the turn, with the same best frame."""
    first_shot = VideoFile(EXAMPLES["montage"].video).frames_at(range(132))
    forwards = [frame.pixels((384, 216)) for frame in first_shot]
    video = video_of(forwards + forwards[-2:0:-1])
    found = [event.best for event in video.outline().events]
    listed = [event.index for event in find_events(video, min_score=0)]
    assert len(set(found)) < len(found)
    assert sorted(listed) == sorted(set(found))


def test_the_first_example_has_no_event_but_its_flash():
    meadow = EXAMPLES["meadow"]
    [event] = find_events(meadow.video, min_score=0)
    assert event.index in meadow.flashes[0].frames
