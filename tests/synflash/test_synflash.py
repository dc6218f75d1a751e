import json
import random
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from framesift import Video, select
from framesift.cli import main
from framesift.evaluation import read_items
from framesift.evaluation.metrics import events_hit
from framesift.synflash import KINDS, PATTERNS, Library, build_benchmark, hide, scenes
from framesift.synflash.inserts import Insert, composite
from framesift.synflash.lettering import font_for
from framesift.synflash.library import label_of
from framesift.synflash.patterns import Content
from framesift.synflash.pictures import open_picture
from framesift.synflash.questions import temporal_ordering
from framesift.video import Timeline, VideoFile, write_h264
from tests.support.barcode import AWKWARD, read_number
from tests.support.clips import pan
from tests.support.paths import ROOT

ASSETS = ROOT / "assets"
CAT = ASSETS / "pictures" / "cat.jpg"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Three clips of 2.5 s, cut from the examples, and five labelled pictures."""
    root = tmp_path_factory.mktemp("library")
    for name in "clips", "images":
        (root / name).mkdir()
    for name, size in ("cockatoo", (320, 180)), ("meadow", (240, 180)), ("montage", (320, 180)):
        frames = islice(VideoFile(ASSETS / "examples" / f"{name}.mp4").frames(), 60)
        pictures, timeline = (f.pixels(size) for f in frames), Timeline(np.arange(60) / 24, 2.5)
        write_h264(root / "clips" / f"{name}.mp4", pictures, timeline, size=size)
    sources = {
        "tabby_cat": "cat",
        "lynx": "cat",
        "espresso": "coffee",
        "rocket": "rocket",
        "missile": "rocket",
    }
    for label, source in sources.items():
        turn = 180 if label == "lynx" else 0  # Sift picks the same picture only once
        picture = Image.open(ASSETS / "pictures" / f"{source}.jpg").rotate(turn)
        picture.save(root / "images" / f"n01234567_{label}.JPEG")
    (root / "captions.json").write_text('[{"file": "meadow.mp4", "caption": "A meadow."}]')
    return root


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("length", [1, 2, 7])
def test_the_truth_is_exactly_the_frames_and_the_box_that_change(pattern, length):
    frames, content = pan(1, 12, size=(320, 240)), Content(Image.open(CAT), "Buy now")
    insert = Insert.plan(
        pattern, content, range(3, 3 + length), (0, 30, 320, 210), random.Random(1)
    )
    nowhere = Insert(pattern, 99, insert.region, insert.effect)
    painted, plain = (np.array(list(composite(frames, [i], "seed"))) for i in (insert, nowhere))
    changed, truth = (painted != plain).any(axis=3), insert.truth((320, 240))
    assert np.flatnonzero(changed.any(axis=(1, 2))).tolist() == list(truth.frames)
    assert truth.clear_frames and len(truth.frames) == length
    ys, xs = np.nonzero(changed.any(axis=0))
    found = xs.min() / 320, ys.min() / 240, (xs.max() + 1) / 320, (ys.max() + 1) / 240
    assert found == pytest.approx(truth.box, abs=0.01)
    if pattern == "curtain":
        assert changed[3 : 3 + length, 30:210].mean(axis=(1, 2)) == pytest.approx(
            truth.shown, abs=0.03
        )


@pytest.mark.parametrize("kind", [name for name in KINDS if KINDS[name].family != "extra"])
def test_sift_catches_each_kind_in_a_really_encoded_video(kind, folders, tmp_path):
    library = Library.from_folders(folders / "clips", folders / "images")
    [row] = build_benchmark(library, tmp_path, {kind: 1}, questions=False)
    [item] = read_items(tmp_path)
    picks = select(item.path, k=2 + 2 * len(item.events))
    video = picks.video
    assert (video.header.size, video.header.codec) == (scenes.SIZE, "h264")
    assert video.timeline.times == pytest.approx(np.arange(180) / 24, abs=1e-6)
    assert all(1 <= len(insert["shown"]) <= 7 for insert in row["inserts"])
    assert all(events_hit(item.clear_events, picks.times))


def test_the_command_is_seeded_and_asks_both_questions(folders, tmp_path):
    def build(out, *options):
        inputs = [f"--{name}={folders / name}" for name in ("clips", "images")]
        captions = f"--captions={folders / 'captions.json'}"
        status = main(
            ["synflash", *inputs, captions, "--count=1", f"--out={tmp_path / out}", *options]
        )
        return status, (tmp_path / out / "data.jsonl").read_text().splitlines()

    _, [line] = build("a", "--kinds", "pip")
    assert build("b", "--kinds", "text", "pip")[1][1] == line
    assert build("a", "--kinds", "pip") == (0, [line]), "a rerun makes nothing twice"
    assert build("a", "--kinds", "pip", "--seed=1") == (1, [line]), "nor overwrites another"
    retrieval, ordering = json.loads(line)["questions"]
    answer = json.loads(line)["inserts"][0]["label"]
    twin = {"tabby cat": "lynx", "lynx": "tabby cat", "rocket": "missile", "missile": "rocket"}
    assert retrieval["answer"] == answer and len(set(retrieval["options"])) == 4
    assert {answer, twin.get(answer, answer)} <= set(retrieval["options"])
    assert ordering["question"].endswith("the scene showing a meadow?")


@pytest.mark.parametrize(("scene", "answer"), [(0, "before"), (1, "during"), (2, "after")])
def test_temporal_ordering(scene, answer):
    assert temporal_ordering("cat", scene, {1: "A road."}, random.Random(0))["answer"] == answer


def test_the_two_parts_share_no_clip_and_no_picture(folders):
    tune, report = (
        Library.from_folders(AWKWARD, folders / "images", part=p) for p in ("tune", "report")
    )
    assert not set(tune.clips) & set(report.clips) and not tune.labels.keys() & report.labels.keys()
    assert len(tune.labels) + len(report.labels) == 5


@pytest.mark.parametrize("path", ["root/n02123045_tabby_cat.JPEG", "root/tabby_cat/0001.png"])
def test_labels(path):
    assert label_of(Path(path), Path("root")) == "tabby cat"


@pytest.mark.parametrize("name", ["vfr_still_gap.mp4", "rotate_90.mp4"])
def test_hiding_keeps_a_videos_size_and_times(name, tmp_path):
    original = Video(AWKWARD / name)
    at = original.timeline.times[30]
    hidden = hide(original, picture=CAT, out=tmp_path / "out.mp4", at_seconds=at, frames=2)
    copy = Video(tmp_path / "out.mp4")
    before, first, last, after = copy.images([29, 30, 31, 32])
    assert hidden.frames == range(30, 32) and copy.header.size == original.header.size
    assert copy.timeline.edges == pytest.approx(original.timeline.edges, abs=1e-4)
    assert (read_number(before), read_number(after)) == (29, 32)
    for image in first, last:
        with pytest.raises(AssertionError):
            read_number(image)


def test_hiding_never_overwrites_the_original(tmp_path):
    path = shutil.copy(AWKWARD / "hevc.mp4", tmp_path)
    with pytest.raises(ValueError, match="the video itself"):
        hide(path, picture=CAT, out=path, at_seconds=1)
    with pytest.raises(ValueError, match=r"hevc\.mp4 cannot be read as a picture"):
        hide(path, picture=path, out=tmp_path / "out.mp4", at_seconds=1)


def test_words_are_drawn_in_their_own_letters_or_refused():
    shapes = {bytes(font_for(letter, 20).getmask(letter)) for letter in "üßЖλ"}
    assert len(shapes) == 4
    with pytest.raises(ValueError, match="cannot hold '你'"):
        font_for("Grüße 你好", 20)


def test_a_16_bit_picture_keeps_its_levels(tmp_path):
    Image.fromarray(np.array([[0, 100 * 257, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert np.asarray(open_picture(tmp_path / "deep.png"))[0, :, 0].tolist() == [0, 100, 255]
