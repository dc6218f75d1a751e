"""The dialog "Hide a flash": it keeps what it is given, and hides what it shows."""

from itertools import islice

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from framesift import Video
from framesift.ui.resources.bundled import PICTURES
from framesift.video import Timeline, write_h264
from harness.browsing import press, row, set_k, settle, upload
from tests.support.clips import pan

SIZE = 320, 180
RED = 220, 30, 30


def write_video(path, frames):
    write_h264(path, frames, Timeline(np.arange(40) / 10, 4), size=SIZE)
    return path


@pytest.fixture
def page(page, tmp_path):
    """A page with four seconds of video at 10 fps, of which the last is black, and the dialog."""
    black = [np.zeros((180, 320, 3), np.uint8)] * 10
    upload(page, write_video(tmp_path / "clip.mp4", [*islice(pan(1, 30, size=SIZE), 30), *black]))
    open_form(page)
    return page


@pytest.fixture
def red(tmp_path):
    Image.new("RGB", (64, 48), RED).save(tmp_path / "red.tiff")
    return tmp_path / "red.tiff"


def open_form(page):
    press(page, "Hide a flash…")
    expect(page.locator("#flash-form")).to_be_visible()
    settle(page)


def close_form(page):
    press(page.locator("dialog"), "Close")
    expect(page.locator("dialog")).to_be_hidden()


def choose_own(page, path):
    page.set_input_files("#choose-own input", path)
    expect(page.get_by_role("radio", name=path.name)).to_be_checked()
    settle(page)


def submit(page, seconds, frames=3):
    page.get_by_label("At, in seconds").fill(str(seconds))
    page.get_by_label("Length, in frames").fill(str(frames))
    press(page, "Hide it and compare")


def hide(page, seconds, frames=3):
    submit(page, seconds, frames)
    expect(page.locator("dialog")).to_be_hidden()
    settle(page)


def refusal(page):
    return page.locator("dialog").get_by_role("alert")


def saved_frames(page, tmp_path):
    with page.expect_download() as download:
        page.get_by_text("Download this video").click()
    download.value.save_as(tmp_path / "saved.mp4")
    return np.array([frame.pixels() for frame in Video(tmp_path / "saved.mp4").source.frames()])


def red_frames(page, tmp_path):
    errors = np.abs(saved_frames(page, tmp_path) - np.array(RED)).mean(axis=(1, 2, 3))
    return np.flatnonzero(errors < 5).tolist()


def test_the_form_keeps_its_values(page, red):
    def expect_values():
        expect(page.locator("dialog").get_by_label("Pattern")).to_have_value("text")
        expect(page.get_by_label("Words")).to_have_value("<b>Buy</b> now")
        expect(page.get_by_label("Length, in frames")).to_have_value("5")
        expect(page.locator("[name=picture][value=own]")).to_be_checked()

    choose_own(page, red)
    page.locator("dialog").get_by_label("Pattern").select_option("text")
    page.get_by_label("Words").fill("<b>Buy</b> now")
    page.get_by_label("At, in seconds").fill("0.5")
    page.get_by_label("Length, in frames").fill("5")
    close_form(page)
    open_form(page)
    expect_values()
    expect(page.get_by_label("At, in seconds")).to_have_value("0.5")

    hide(page, 0.5, frames=5)
    open_form(page)
    expect_values()
    expect(page.locator("#flash-list")).to_contain_text("“<b>Buy</b> now”")
    submit(page, 0.3, frames=5)
    expect(refusal(page)).to_contain_text("already has a flash from 0.50 to 1.00 s")
    expect_values()


def test_the_form_outlasts_escape_and_a_reload(page, red):
    choose_own(page, red)
    page.locator("dialog").get_by_label("Pattern").select_option("curtain")
    page.get_by_label("Length, in frames").fill("6")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    settle(page)
    page.reload()
    open_form(page)
    expect(page.get_by_role("radio", name="red.tiff")).to_be_checked()
    expect(page.locator("dialog").get_by_label("Pattern")).to_have_value("curtain")
    assert page.get_by_label("Length, in frames").input_value() == "6"


def test_the_time_follows_the_player_when_that_has_moved(page):
    page.get_by_label("At, in seconds").fill("0.5")
    close_form(page)
    page.wait_for_function("document.querySelector('video')?.readyState")
    page.evaluate("document.querySelector('video').currentTime = 2.55")
    open_form(page)
    expect(page.get_by_label("At, in seconds")).to_have_value("2.5")


def test_flashes_add_up_and_each_can_be_taken_out(page, red, tmp_path):
    choose_own(page, red)
    hide(page, 0.5)
    open_form(page)
    hide(page, 2, frames=2)
    assert red_frames(page, tmp_path) == [5, 6, 7, 20, 21]

    open_form(page)
    choose_own(page, PICTURES["rocket"])  # the earlier flashes still need the picture it replaces
    hide(page, 1.2)
    expect(page.locator(".flag")).to_have_count(3)

    open_form(page)
    press(page, "Remove the flash at 0.50 s")
    expect(page.locator(".flag")).to_have_count(2)
    settle(page)
    assert red_frames(page, tmp_path) == [20, 21]

    for left, time in (1, "2.00"), (0, "1.20"):
        open_form(page)
        press(page, f"Remove the flash at {time} s")
        expect(page.locator(".flag")).to_have_count(left)
    expect(page.locator(".file b")).to_have_text("clip.mp4")


def test_the_selected_picture_is_the_one_that_is_hidden(page, red, tmp_path):
    choose_own(page, red)
    page.locator("dialog").get_by_alt_text("coffee").click()
    hide(page, 0.5)
    open_form(page)
    expect(page.get_by_role("radio", name="coffee")).to_be_checked()
    thumbnail = page.get_by_alt_text("red.tiff")
    assert thumbnail.evaluate("i => i.decode().then(() => i.naturalWidth)") == 64
    thumbnail.click()
    hide(page, 2)
    expect(page.locator(".flag")).to_have_count(2)
    assert red_frames(page, tmp_path) == [20, 21, 22]


def test_a_refused_picture_blocks_nothing(page, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    (tmp_path / "half.jpg").write_bytes(PICTURES["cat"].read_bytes()[:9000])
    for name, cause in ("notes.png", "must be one of"), ("half.jpg", "half.jpg cannot be read"):
        page.set_input_files("#choose-own input", tmp_path / name)
        expect(refusal(page)).to_contain_text(cause)
        expect(page.get_by_role("radio", name="coffee")).to_be_checked()
    hide(page, 1)
    expect(page.locator(".flag")).to_have_count(1)


def test_black_on_black_is_refused_and_camouflage_on_black_shows(page, tmp_path):
    Image.new("RGB", (64, 48)).save(tmp_path / "black.png")
    choose_own(page, tmp_path / "black.png")
    submit(page, 3.4)
    expect(refusal(page)).to_contain_text("could not be seen at 3.4 s")
    expect(page.locator(".verdict")).to_have_count(0)

    page.locator("dialog").get_by_alt_text("cat").click()
    expect(refusal(page)).to_have_count(0)
    page.locator("dialog").get_by_label("Pattern").select_option("camouflage")
    hide(page, 3.4)
    assert saved_frames(page, tmp_path)[35].std() > 10


def test_a_pick_on_the_first_frame_of_a_fade_is_no_catch(page):
    page.locator("dialog").get_by_label("Pattern").select_option("camouflage")
    hide(page, 2, frames=7)
    set_k(page, 1)
    uniform = row(page, "uniform")
    expect(uniform.locator(".frames li")).to_have_count(1)
    expect(uniform.locator(".frames li")).to_have_attribute("data-index", "20")
    expect(uniform.locator(".verdict")).to_have_text("only glimpsed")
    expect(uniform.locator(".holds-flash")).to_have_count(0)
