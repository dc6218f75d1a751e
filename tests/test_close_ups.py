"""What a model gets for picks with events."""

import random

import numpy as np
import pytest
from PIL import Image

from framesift import Selection, Video
from framesift.close_ups import describe, draw_close_up, plan_close_ups, read_frames
from framesift.selectors import Event, Pick, Uniform

SIZE = 1280, 720
INSET = 0.8, 0.1, 0.9, 0.2
WHOLE = 0.0, 0.0, 1.0, 1.0
RED = 255, 0, 0


def frame_with(box, size=SIZE):
    frame = Image.new("RGB", size, "gray")
    frame.paste(RED, [round(edge * side) for edge, side in zip(box, size * 2, strict=True)])
    return frame


def red_pixels(image):
    return int((np.asarray(image) == RED).all(axis=2).sum())


def selection(*events, frames=4):
    """Pick every frame of a video whose second frame has the inset. Events are (frame, box)."""
    images = [frame_with(INSET if index == 1 else (0, 0, 0, 0)) for index in range(frames)]
    picks = [Pick(index, "", "cover") for index in range(frames)]
    for index, box in events:
        picks[index] = Pick(index, "", "event", Event(index, index + 0.2, box))
    return Selection(Video(images, times=range(frames)), Uniform(), picks)


def parts(picks, **options):
    [message] = picks.to_messages("Why?", **options)
    texts = [part["text"] for part in message["content"] if part["type"] == "text"]
    return texts, [part["image"] for part in message["content"] if part["type"] == "image"]


def test_an_inset_goes_last_and_enlarged_at_its_frames_size():
    picks = selection((1, INSET))
    texts, images = parts(picks)
    note = "Close-up of what appears at the top right for 0.2 s:"
    assert texts == [
        "<0.0 seconds>",
        "<2.0 seconds>",
        "<3.0 seconds>",
        f"<1.0 seconds>{note}",
        "Why?",
    ]
    assert [image.size for image in images] == [(640, 360)] * 4
    assert red_pixels(images[-1]) > 0.6 * 640 * 360
    assert red_pixels(picks.images()[1]) == 128 * 72


def test_without_close_ups_the_frames_are_whole_and_in_order():
    picks = selection((1, INSET))
    texts, images = parts(picks, close_ups=False)
    assert texts == [*(f"<{second}.0 seconds>" for second in range(4)), "Why?"]
    assert images == picks.images(max_pixels=640 * 360)


def test_a_whole_frame_event_is_pointed_out_but_not_cropped():
    picks = selection((1, WHOLE))
    texts, images = parts(picks)
    assert texts[-2] == "<1.0 seconds>This appears for 0.2 s:"
    assert images[-1] == picks.images(max_pixels=640 * 360)[1]


def test_a_close_up_is_cut_from_the_full_size_frame():
    stripes = np.zeros((720, 1280, 3), np.uint8)
    stripes[:, ::2] = 255  # which scaling the frame down turns to grey
    video = Video([Image.fromarray(stripes)], times=[0])
    pick = Pick(0, "", "event", Event(0, 0.1, INSET))
    [frames] = read_frames(video, [[pick]], 640 * 360, close_ups=True)
    assert np.ptp(np.asarray(frames.images[0])) > 200


def test_sure_and_brief_events_come_last_and_lingering_doubts_not_at_all():
    kinds = [("event", 0.1), ("event", 4), ("possible", 0.1), ("possible", 3), ("possible", 0.5)]
    picks = [
        Pick(index, "", role, Event(index, index + seconds, INSET))
        for index, (role, seconds) in enumerate(kinds)
    ]
    assert list(plan_close_ups([*picks, Pick(9, "", "cover")])) == [4, 2, 1, 0]


@pytest.mark.parametrize(("role", "notes"), [("event", 3), ("possible", 1)])
def test_only_the_best_of_doubtful_events_is_described(role, notes):
    plain = selection(frames=16)
    events = [Pick(index, "", role, Event(index, index + 0.2, INSET)) for index in range(3)]
    [frames] = read_frames(plain.video, [events + plain.picks[3:]], 640 * 360, close_ups=True)
    assert [bool(note) for note in frames.notes] == [False] * (16 - notes) + [True] * notes


def test_selections_that_share_a_frame_each_get_their_own_view_of_it():
    with_event = selection((1, INSET))
    rows = with_event.picks, selection().picks
    close, plain = read_frames(with_event.video, rows, 640 * 360, close_ups=True)
    assert (close.times, plain.times) == ([0, 2, 3, 1], [0, 1, 2, 3])
    assert red_pixels(close.images[-1]) > 50 * red_pixels(plain.images[1]) > 0


@pytest.mark.parametrize("seed", range(40))
def test_a_close_up_loses_none_of_its_box(seed):
    rng = random.Random(seed)
    size = rng.randint(100, 300), rng.randint(100, 300)
    width, height = (rng.uniform(0.1, 0.7) for _ in range(2))
    left, top = (rng.choice([0, 1 - side, rng.uniform(0, 1 - side)]) for side in (width, height))
    box = left, top, left + width, top + height
    frame = frame_with(box, size)
    close_up = draw_close_up(frame, box, size)

    is_red = np.asarray(close_up)[..., 1] < 64
    shown_shape = is_red.any(axis=0).mean() / is_red.any(axis=1).mean()
    assert close_up.size == size and shown_shape == pytest.approx(width / height, rel=0.15)
    assert is_red.sum() > red_pixels(frame)


@pytest.mark.parametrize(
    ("box", "seconds", "words"),
    [
        ((0.4, 0.4, 0.6, 0.6), 0.04, "at the centre for 0.1 s"),
        ((0.0, 0.9, 0.1, 1.0), 12.4, "at the bottom left for 12 s"),
        ((0.9, 0.4, 1.0, 0.6), 2, "at the right for 2.0 s"),
    ],
)
def test_a_note_says_where_and_how_long(box, seconds, words):
    assert words in describe(Event(5, 5 + seconds, box))
