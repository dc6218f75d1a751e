"""The long kinds, shortened to a minute or so: their truth is what their pictures show."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from framesift.cli import main
from framesift.errors import InputError
from framesift.evaluation import read_items
from framesift.files import ASSETS
from framesift.synflash import Library, build_benchmark
from framesift.synflash.long import Footage, edits, kinds
from framesift.synflash.long.fixed_camera import fixed_camera
from framesift.synflash.long.footage import Shot, longest_shot
from framesift.synflash.long.lecture import lecture
from framesift.synflash.long.timing import FPS, SIZE, uneven_spans
from framesift.synflash.planned import steady_timeline
from framesift.video import VideoFile, write_h264
from tests.support.barcode import AWKWARD, read_number

PICTURES = ASSETS / "pictures"


def write_clip(path, pictures):
    write_h264(path, pictures, steady_timeline(len(pictures), 24), size=(64, 48))


def scene(seed, frames):
    """A shot of coloured blocks that slowly brightens."""
    blocks = np.random.default_rng(seed).integers(0, 180, (6, 8, 3), np.uint8)
    return [blocks.repeat(8, axis=0).repeat(8, axis=1) + step // 2 for step in range(frames)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four clips of one shot each, and two edited videos of three shots."""
    root = tmp_path_factory.mktemp("footage")
    for name in "clips", "edited":
        (root / name).mkdir()
    for seed in range(4):
        write_clip(root / "clips" / f"{seed}.mp4", scene(seed, 48))
    for seed in 10, 20:
        shots = scene(seed, 100) + scene(seed + 1, 140) + scene(seed + 2, 120)
        write_clip(root / "edited" / f"{seed}.mp4", shots)
    return root


@pytest.fixture(scope="module")
def footage(folder):
    return Footage(Library.from_folders(folder / "clips", PICTURES, edited=[folder / "edited"]))


def frames_of(spans, video):
    """Turn spans in seconds into ranges of frames."""
    ends = [video.timeline.frame_at(np.add(span, 1e-5)) for span in spans]
    return [range(first, last + 1) for first, last in ends]


def changes(pictures):
    """Return how much each frame differs from the one before it, from frame 1 on."""
    small = (picture[::2, ::2].astype(int) for picture in pictures)
    return np.array([np.abs(after - before).mean() for before, after in pairwise(small)])


@pytest.mark.parametrize("seed", range(20))
def test_uneven_spans_fill_the_video_and_one_is_the_shortest(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 40)
    spans = uneven_spans(3600, count, 24, rng)
    assert [index for span in spans for index in span] == list(range(3600))
    assert (len(spans), min(map(len, spans))) == (count, 24)


def test_the_longest_shot_holds_no_cut_and_no_blank(tmp_path):
    black = [np.zeros((48, 64, 3), np.uint8)] * 60
    write_clip(tmp_path / "a.mp4", scene(0, 20) + scene(1, 40) + black + scene(2, 10))
    assert longest_shot(VideoFile(tmp_path / "a.mp4")).frames == range(22, 58)
    write_clip(tmp_path / "black.mp4", black)
    assert longest_shot(VideoFile(tmp_path / "black.mp4")) is None


@pytest.mark.parametrize(("count", "last"), [(5, 8), (20, 38), (160, 39)])
def test_a_shot_is_slowed_only_if_need_be_and_never_goes_back(count, last):
    clip = VideoFile(AWKWARD / "hevc.mp4")
    shot = Shot(clip, range(40), fps=24, subject_motion=0)
    shown = [read_number(Image.fromarray(p)) for p in shot.play(count, 12, clip.header.size)]
    assert shown == sorted(shown)
    assert (len(shown), shown[0], shown[-1]) == (count, 0, last)


@pytest.mark.parametrize("seed", range(3))
def test_slides_change_exactly_at_their_events_while_the_speaker_moves(seed, footage):
    video = lecture(footage, 30 * FPS, random.Random(seed))
    left, top, right, bottom = np.round(
        np.multiply(video.truth["speaker"]["box"], SIZE * 2)
    ).astype(int)
    pictures = list(video.pictures)
    assert (
        changes(picture[top:bottom, left:right] for picture in pictures).astype(bool).mean() > 0.9
    )
    for picture in pictures:
        picture[top:bottom, left:right] = 0
    slides = frames_of(video.truth["events"], video)
    assert list(np.flatnonzero(changes(pictures)) + 1) == [slide.start for slide in slides[1:]]
    assert video.truth["things"] == len(slides) > 1
    assert min(map(len, slides)) == 3 * FPS


def test_an_edit_cuts_exactly_at_its_events_and_uses_no_clip_twice(footage):
    video = edits.edit(footage, 30 * FPS, random.Random(0))
    scenes = frames_of(video.truth["events"], video)
    assert list(np.flatnonzero(changes(video.pictures) > 10) + 1) == [s.start for s in scenes[1:]]
    assert len({each["clip"] for each in video.truth["scenes"]}) == video.truth["things"] == 4


@pytest.mark.parametrize("seed", range(3))
def test_passers_by_show_in_their_spans_and_boxes_and_at_no_other_time(seed, footage):
    video = fixed_camera(footage, 40 * FPS, random.Random(seed))
    pictures = [picture[::4, ::4].astype(float) for picture in video.pictures]
    relit = [picture / picture.mean(axis=(0, 1)) for picture in pictures]
    empty = np.median(relit, axis=0)
    moved = np.abs(relit - empty).max(axis=3) > 0.35
    is_busy = moved.sum(axis=(1, 2)) > 4
    spans = frames_of(video.truth["events"], video)
    assert video.truth["things"] == 1 + len(spans)
    for span, passer in zip(spans, video.truth["passers"], strict=True):
        assert 2 * FPS <= len(span) <= 6 * FPS
        assert is_busy[span].mean() > 0.9
        rows = np.nonzero(moved[span])[1] * 4 / SIZE[1]
        assert passer["box"][1] <= np.median(rows) <= passer["box"][3]
        is_busy[max(span.start - FPS, 0) : span.stop + FPS] = False  # it enters and leaves
    assert not is_busy.any()
    assert np.ptp([picture.mean() for picture in pictures]) > 1, "the light drifts"


def test_lingering_inserts_come_and_go_exactly_at_their_events(footage):
    video = edits.lingering(footage, 60 * FPS, random.Random(0))
    inserts = frames_of(video.truth["events"], video)
    scenes = frames_of([each["seconds"] for each in video.truth["scenes"]], video)
    edges = {edge for span in inserts + scenes for edge in (span.start, span.stop)}
    assert set(np.flatnonzero(changes(video.pictures) > 2) + 1) == edges - {0, 60 * FPS}
    assert all(FPS <= len(insert) <= 5 * FPS for insert in inserts)
    assert {each["pattern"] for each in video.truth["inserts"]} == {"cut", "pip"}
    assert video.truth["things"] == len(inserts) + len(scenes)


def test_the_command_builds_flashes_in_long_and_edited_video(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(kinds, "MINUTES", (0.4,))
    inputs = [
        f"--clips={folder / 'clips'}",
        f"--images={PICTURES}",
        f"--edited={folder / 'edited'}",
    ]
    wanted = ["--kinds", "long_flashes", "edited_flashes", "--count=1"]
    assert main(["synflash", *inputs, *wanted, f"--out={tmp_path}"]) == 0
    long, edited = map(json.loads, (tmp_path / "data.jsonl").read_text().splitlines())
    assert [item.family for item in read_items(tmp_path)] == ["long flashes"] * 2
    assert VideoFile(tmp_path / long["video"]).timeline.duration == pytest.approx(24)
    assert VideoFile(tmp_path / edited["video"]).timeline.duration == pytest.approx(15)
    assert edited["things"] == 3 + len(edited["events"])


def test_the_parts_share_no_edited_video(folder):
    halves = [
        Library.from_folders(AWKWARD, PICTURES, edited=[folder / "edited"], part=part).edited
        for part in ("tune", "report")
    ]
    assert [[path.name for path in half] for half in halves] == [["10.mp4"], ["20.mp4"]]


def test_edited_flashes_say_what_they_need(folder, tmp_path):
    library = Library.from_folders(folder / "clips", PICTURES)
    with pytest.raises(InputError, match="needs --edited"):
        build_benchmark(library, tmp_path, {"edited_flashes": 1})
