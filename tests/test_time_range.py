"""Picking from a range of a video."""

import gc
import json
import pickle
import weakref

import av
import numpy as np
import pytest

from framesift import SAMPLERS, InputError, Selection, Video, VideoError, find_events, select
from framesift.backbones import Embedder
from framesift.cli import main
from framesift.selectors import configure
from framesift.video import Timeline, TimeRange, decoder
from tests.support.barcode import AWKWARD, PLAYABLE, read_number
from tests.support.clips import pan, texture, video_of
from tests.support.colours import COLOUR_EMBEDDER, embed_colours, scenes
from tests.support.paths import STORED
from tests.video.test_pieces import FRAMES, write

CLIP = AWKWARD / "h264_open_gop.mp4"  # 90 frames, 3.6 s


def with_flashes():
    frames = pan(1, 120) + pan(2, 120) + pan(3, 120)
    for start in 30, 170, 330:
        frames[start : start + 3] = [texture(start)] * 3
    return frames


@pytest.mark.parametrize(
    ("start", "end", "frames"),
    [
        (None, None, range(5)),
        (10, 70, range(1, 2)),
        (60, 71, range(1, 3)),  # a frame that is held into it
        (69.9, 71, range(2, 3)),  # and one that is about to go
        (20, 20.01, range(1, 2)),
        (None, 1e-12, range(1)),
        (71.5, 999, range(3, 5)),
        (72.9, None, range(4, 5)),
        (73, None, range(0)),
    ],
)
def test_the_frames_of_a_range(start, end, frames):
    timeline = Timeline(np.array([0.0, 10, 70, 71, 72]), 73)
    assert TimeRange(start, end).frames_in(timeline) == frames


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_range_gives_what_a_clip_of_it_would_with_the_whole_videos_numbers(name):
    sampler = configure(name).asked("red")
    frames = with_flashes()
    whole = Video(frames, times=np.arange(360) / 25, embedder=COLOUR_EMBEDDER)
    clip = Video(frames[100:300], times=np.arange(200) / 25, embedder=COLOUR_EMBEDDER)
    picks = select(whole, k=5, sampler=sampler, start_seconds=4, end_seconds=12)
    alone = select(clip, k=5, sampler=sampler)
    assert picks.indices == [100 + index for index in alone.indices]
    assert picks.times == pytest.approx([4 + seconds for seconds in alone.times])
    assert picks.shot_starts == [100 + index for index in alone.shot_starts]
    assert picks.longest_gap_seconds == pytest.approx(alone.longest_gap_seconds)
    if alone.curve:
        assert (picks.curve.indices == 100 + alone.curve.indices).all()


def test_events_keep_the_whole_videos_times():
    video = video_of(with_flashes())
    found = find_events(video, start_seconds=4.01, end_seconds=12)[0]
    [pick] = [p for p in select(video, k=4, start_seconds=4.01, end_seconds=12).picks if p.event]
    for index, event in (found.index, found), (pick.index, pick.event):
        assert 170 <= index < 173
        assert (event.start_seconds, event.end_seconds) == pytest.approx((170 / 24, 173 / 24))


@pytest.mark.parametrize("seed", range(6))
def test_any_range_gives_its_budget_or_all_of_its_frames(seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.choice([0.04, 0.04, 0.04, 3], 40))
    video = Video(pan(seed, 40), times=times)
    for _ in range(5):
        start = random.uniform(0, video.timeline.duration)
        end = start + random.choice([0.001, 0.3, 5, 500])
        frames = TimeRange(start, end).frames_in(video.timeline)
        for sampler in "sift", "uniform":
            picks = select(video, k=6, sampler=sampler, start_seconds=start, end_seconds=end)
            assert len(picks) == min(6, len(frames)) and set(picks.indices) <= set(frames)


def test_fps_counts_the_ranges_length_within_the_video():
    assert len(select(CLIP, fps=2, start_seconds=1.01, end_seconds=2.52)) == 4
    assert len(select(CLIP, fps=2, start_seconds=3, end_seconds=60)) == 2


@pytest.mark.parametrize("name", [name for name in PLAYABLE if name != "single_frame.mp4"])
def test_every_kind_of_file_gives_the_ranges_own_frames(name):
    video = Video(AWKWARD / name)
    part = video.part(TimeRange(0.5, 1.5))
    miniatures = part.scan().miniatures
    frames = slice(part.first_frame, part.first_frame + len(part.timeline))
    assert (miniatures == video.scan().miniatures[frames]).all()


@pytest.mark.parametrize(("first", "stop"), [(310, 340), (205, 410)])
def test_only_the_range_is_decoded(first, stop, tmp_path, monkeypatch):
    write(tmp_path / "h264.mp4")
    video = Video(tmp_path / "h264.mp4")
    start, end = video.timeline.times[[first, stop]]
    packets = []
    decode = decoder.Decoder.decode
    monkeypatch.setattr(decoder.Decoder, "decode", lambda s, p: packets.append(p) or decode(s, p))
    select(video, k=3, start_seconds=start, end_seconds=end)
    assert stop - first <= len(packets) < stop - first + 30 < FRAMES


@pytest.mark.parametrize("damaged", [10, 45, 80])
def test_a_damaged_file_gives_the_frames_that_it_names(damaged, tmp_path):
    data = bytearray((AWKWARD / "h264_bframes.mp4").read_bytes())
    with av.open(AWKWARD / "h264_bframes.mp4") as container:
        packet = [packet for packet in container.demux(video=0) if packet.size][damaged]
    data[packet.pos + 8 : packet.pos + packet.size] = b"\xff" * (packet.size - 8)
    (tmp_path / "a.mp4").write_bytes(data)
    picks = select(tmp_path / "a.mp4", k=4, start_seconds=1, end_seconds=3)
    assert len(picks.images()) == 4 and all(1 <= seconds < 3 for seconds in picks.times)


def test_a_range_shares_the_whole_videos_features_and_keeps_its_own_scan():
    embedded = []
    embedder = Embedder(lambda *both: embedded.extend(both[1]) or embed_colours(*both))
    video = scenes("red", "blue", embedder=embedder)
    select(video, k=2, sampler="infoshot", start_seconds=10)
    assert len(embedded) == 40
    select(video, k=2, sampler="infoshot")
    assert len(embedded) == 80
    assert video.part(TimeRange(5)).scan() is video.part(TimeRange(5.0)).scan()


def test_a_video_with_a_part_is_freed_at_once():
    video = video_of(pan(1, 48))
    select(video, k=2, sampler="uniform", start_seconds=1)
    reference = weakref.ref(video)
    gc.disable()
    del video
    is_freed = reference() is None
    gc.enable()
    assert is_freed


def test_a_saved_or_pickled_selection_keeps_its_range(tmp_path):
    picks = select(CLIP, k=3, start_seconds=1, end_seconds=np.float32(3))
    picks.save(tmp_path)
    assert [read_number(image) for image in picks.images()] == picks.indices
    assert Selection.load(tmp_path, video=picks.video) == picks
    assert pickle.loads(pickle.dumps(picks)).time_range == TimeRange(1, 3)


def test_a_selection_stored_in_format_2_opens():
    picks = Selection.load(STORED / "selection-2", video=CLIP)
    assert picks.time_range == TimeRange(1, 3) and picks.indices == [25, 26]
    assert (picks.sampler.name, picks.sampler.settings) == ("opening", {"step": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start_seconds": -1}, "start_seconds must be a number"),
        ({"start_seconds": "1:00"}, "start_seconds must be a number"),
        ({"end_seconds": float("nan")}, "end_seconds must be a number"),
        ({"end_seconds": 0}, "must be after the start, at 0 s"),
        ({"start_seconds": 2, "end_seconds": 2}, "must be after the start, at 2 s"),
    ],
)
@pytest.mark.parametrize("call", [select, find_events])
def test_a_bad_range_is_refused_before_the_file_is_read(call, arguments, message):
    with pytest.raises(InputError, match=message):
        call("absent.mp4", **arguments)


def test_a_range_after_the_end_says_where_that_is():
    with pytest.raises(VideoError, match=r"starts at 60 s, but the video ends at 3\.6 s"):
        select(CLIP, start_seconds=60)


def test_the_command_takes_clock_times(capsys):
    assert main(["select", str(CLIP), "-k3", "--start", "0:01", "--end", "2.5", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == select(CLIP, k=3, start_seconds=1, end_seconds=2.5).to_dict()
    assert (printed["start_seconds"], printed["end_seconds"]) == (1, 2.5)
    with pytest.raises(SystemExit):
        main(["select", str(CLIP), "--start", "soon"])
    assert "expected a time" in capsys.readouterr().err
