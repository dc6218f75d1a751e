"""What is hidden can be seen, and only a frame that shows it is a catch."""

import random
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from framesift import Video
from framesift.cli import main
from framesift.errors import InputError
from framesift.evaluation.metrics import events_hit
from framesift.synflash import PATTERNS, hide
from framesift.synflash.hiding import Flash, hide_all
from framesift.synflash.inserts import Insert
from framesift.synflash.lettering import caption
from framesift.synflash.patterns import Content
from framesift.synflash.pictures import open_picture
from framesift.synflash.script import span_seconds
from framesift.ui.resources.bundled import PICTURES
from framesift.video import Timeline, write_h264
from tests.support.clips import pan

CAT = PICTURES["cat"]
SIZE = 320, 180
PICTURE_PATTERNS = [name for name in PATTERNS if name != "text"]


def plain_video(path, levels, size=SIZE):
    """Write a frame of each grey level, at 10 fps."""
    frames = (np.full((size[1], size[0], 3), level, np.uint8) for level in levels)
    write_h264(path, frames, Timeline(np.arange(len(levels)) / 10, len(levels) / 10), size=size)
    return path


def grey_frame(path, index):
    [image] = Video(path).images([index])
    return np.asarray(image.convert("L"), float)


def logo(*colours):
    """Squares in a row, on a transparent ground."""
    picture = Image.new("RGBA", (100 * len(colours), 100))
    for place, colour in enumerate(colours):
        ImageDraw.Draw(picture).rectangle((100 * place + 20, 20, 100 * place + 80, 80), colour)
    return picture


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.mp4"


@pytest.mark.parametrize("level", [0, 128, 255])
def test_camouflage_over_a_plain_ground_shows_the_picture(level, tmp_path, out):
    video = plain_video(tmp_path / "plain.mp4", [level] * 5)
    hide(video, picture=CAT, out=tmp_path / "cut.mp4", at_seconds=0.1)
    hidden = hide(video, picture=CAT, out=out, at_seconds=0.1, pattern="camouflage")
    [index] = hidden.clear_frames
    frame, cat = grey_frame(out, index), grey_frame(tmp_path / "cut.mp4", index)
    assert frame.std() > 10
    assert np.corrcoef(frame.ravel(), cat.ravel())[0, 1] > 0.7


def test_a_dark_logo_shows_when_camouflaged_on_a_black_slide_with_a_title(out):
    slide = np.zeros((180, 320, 3), np.uint8)
    slide[10:16, 100:220] = 255
    write_h264(out.with_name("slide.mp4"), [slide], Timeline(np.zeros(1), 1), size=SIZE)
    arguments = {"at_seconds": 0, "frames": 1, "pattern": "camouflage"}
    hide(out.with_name("slide.mp4"), picture=logo("black"), out=out, **arguments)
    frame = grey_frame(out, 0)
    assert frame[90, 10] - frame[90, 160] > 30


@pytest.mark.parametrize("pattern", PICTURE_PATTERNS)
@pytest.mark.parametrize(("level", "colour"), [(0, "#040404"), (255, "white")])
def test_a_picture_that_looks_like_the_video_is_refused(pattern, level, colour, tmp_path, out):
    video = plain_video(tmp_path / "plain.mp4", [level] * 5)
    with pytest.raises(InputError, match=r"could not be seen at 0\.1 s"):
        hide(
            video, picture=Image.new("RGB", SIZE, colour), out=out, at_seconds=0.1, pattern=pattern
        )
    assert not out.exists()


def test_a_frame_in_which_it_cannot_be_seen_is_no_catch(tmp_path, out):
    video = plain_video(tmp_path / "blink.mp4", [200, 200, 0, 200, 200])
    hidden = hide(video, picture=Image.new("RGB", SIZE), out=out, at_seconds=0.1)
    assert hidden.shown == (1, 0, 1)
    assert [index for index in range(5) if hidden.is_caught_by([index])] == [1, 3]
    assert not hidden.is_glimpsed_by([2])


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_catch_is_what_the_evaluation_calls_a_clear_one(pattern):
    timeline = Timeline(np.arange(20) / 24, 20 / 24)
    content = Content(Image.new("RGB", (8, 8)), "Buy now")
    for length in range(1, 13):
        span = range(4, 4 + length)
        hidden = Insert.plan(pattern, content, span, (0, 0, *SIZE), random.Random(0)).truth(SIZE)
        events = [span_seconds(frames, timeline) for frames in (hidden.clear_frames, span)]
        for index, seconds in enumerate(timeline.times):
            is_clear_hit, is_hit = events_hit(events, [seconds])
            assert hidden.is_caught_by([index]) == is_clear_hit
            assert hidden.is_glimpsed_by([index]) == (is_hit and not is_clear_hit)


def test_the_first_frame_of_a_fade_is_only_a_glimpse(tmp_path, out):
    video = plain_video(tmp_path / "plain.mp4", [90] * 9)
    hidden = hide(video, picture=CAT, out=out, at_seconds=0.1, frames=7, pattern="camouflage")
    assert hidden.is_glimpsed_by([1]) and not hidden.is_caught_by([1])
    assert hidden.is_caught_by([1, 4]) and not hidden.is_glimpsed_by([1, 4])


def test_a_flickering_border_moves_the_box_of_every_flash(tmp_path, out):
    video = Video(plain_video(tmp_path / "plain.mp4", [0] * 6))
    flashes = [Flash(CAT, 0, 2, "cut", "", 0), Flash(CAT, 0.3, 2, "high_saturation", "", 0)]
    for hidden in hide_all(video, flashes, out):
        assert hidden.box == pytest.approx((0.1, 0.1, 0.9, 0.9))


@pytest.mark.parametrize("level", [0, 128, 255])
def test_words_are_white_on_black_over_any_ground(level, tmp_path, out):
    video = plain_video(tmp_path / "plain.mp4", [level] * 3, size=(640, 360))
    hidden = hide(video, picture=CAT, out=out, at_seconds=0, pattern="text")
    left, top, right, bottom = (np.array(hidden.box) * (640, 360, 640, 360)).astype(int)
    plate = grey_frame(out, 1)[top:bottom, left:right]
    assert (plate > 200).mean() > 0.1 and (plate < 50).mean() > 0.5


def test_long_words_wrap_on_a_vertical_video_and_blank_ones_are_refused():
    short, long = (caption("Buy it today " * n, (360, 640), random.Random()) for n in (1, 4))
    assert long.width <= 360 and long.height > 1.5 * short.height
    with pytest.raises(InputError, match="must not be blank"):
        caption(" \n", SIZE, random.Random())


@pytest.mark.parametrize("colours", [["white"], ["black"], ["gray"], ["white", "black"]])
@pytest.mark.parametrize("name", ["logo.png", "logo.gif", "logo.webp", "logo.tiff"])
def test_every_part_of_a_logo_stands_out_from_what_was_transparent(colours, name, tmp_path):
    logo(*colours).save(tmp_path / name)
    levels = np.asarray(open_picture(tmp_path / name).convert("L"), int)
    assert np.abs(levels[50, 50::100] - levels[5, 5]).min() > 100


def test_a_wide_logo_is_shown_whole_on_a_vertical_video(tmp_path, out):
    video = plain_video(tmp_path / "tall.mp4", [128] * 3, size=(180, 320))
    hide(video, picture=logo("white", "white", "white", "white"), out=out, at_seconds=0)
    is_white = grey_frame(out, 1)[160] > 128
    assert np.diff(is_white).sum() == 8, "the two sides of each of four squares"


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "CMYK"), ("a.png", "I;16"), ("a.tiff", "I;16B"), ("a.png", "P"), ("a.png", "LA")],
)
def test_a_picture_comes_upright_and_with_its_levels(name, mode, tmp_path):
    upright = np.tile(np.linspace(0, 255, 64).astype(np.uint8), (32, 1))
    stored = Image.fromarray(np.rot90(upright))
    if mode.startswith("I;16"):
        deep = np.rot90(upright).astype(np.uint16) * 257
        stored = Image.fromarray(deep.astype(">u2" if mode == "I;16B" else "<u2"))
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise, as a phone marks an upright photograph
    stored.convert(mode).save(tmp_path / name, exif=exif)
    opened = np.asarray(open_picture(tmp_path / name).convert("L"), int)
    assert np.abs(opened - upright).max() <= 4


@pytest.mark.parametrize("pattern", PICTURE_PATTERNS)
def test_a_picture_of_any_shape_can_be_hidden(pattern, out):
    video = Video(pan(1, 3, size=SIZE), times=[0, 0.1, 0.2])
    for size in (1, 1), (3000, 1), (1, 3000):
        picture = Image.new("RGB", size, "magenta")
        assert hide(video, picture=picture, out=out, at_seconds=0, pattern=pattern).clear_frames


def test_the_benchmark_lists_no_insert_that_cannot_be_seen(tmp_path, capsys):
    for folder in "clips", "images":
        (tmp_path / folder).mkdir()
    for name in "abc":
        plain_video(tmp_path / "clips" / f"{name}.mp4", [0] * 10)

    def build(kind):
        inputs = [f"--{name}={tmp_path / name}" for name in ("clips", "images")]
        options = ["--count=1", "--no-questions", f"--out={tmp_path / kind}", "--kinds", kind]
        return main(["synflash", *inputs, *options])

    picture = shutil.copy(CAT, tmp_path / "images" / "night.jpg")
    assert build("camouflage") == 0
    frames = Video(tmp_path / "camouflage" / "camouflage_0000.mp4").source.frames()
    assert max(frame.pixels()[60:420].std() for frame in frames) > 10

    Image.new("RGB", SIZE).save(picture)
    assert build("pip") == 1
    assert "'night' cannot be seen over" in capsys.readouterr().err
    assert not list((tmp_path / "pip").glob("[!.]*"))
