"""Uploading, playing, seeking, and hiding a flash."""

import base64
import io
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import framesift
from framesift.ui.resources.bundled import PICTURES
from harness.browsing import open_example, picked, press, row, settle, upload
from tests.support.barcode import AWKWARD, read_number

PLAYERS_PICTURE = """async (video) => {
    while (video.seeking) await new Promise((resolve) => setTimeout(resolve, 20));
    const size = {width: video.videoWidth, height: video.videoHeight};
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(video, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""
DROP_ON_BODY = """(bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.mp4"));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def wait_for_player(page):
    page.wait_for_function("document.querySelector('video')?.readyState >= 2")


def number_in_player(page):
    png = base64.b64decode(page.locator("video").evaluate(PLAYERS_PICTURE))
    return read_number(Image.open(io.BytesIO(png)))


@pytest.mark.parametrize(
    "name",
    [
        "h264_bframes.mp4",
        "mpeg4.avi",
        "hevc.mp4",
        "vp9.webm",
        "offset_start.ts",
        "rotate_90.mp4",
        "trimmed_edit_list.mp4",
        "vfr_still_gap.mp4",
    ],
)
def test_clicking_a_frame_shows_that_very_frame_in_the_player(page, name):
    upload(page, AWKWARD / name)
    wait_for_player(page)
    picks = framesift.select(AWKWARD / name, k=6)
    assert picked(row(page, "sift")) == picks.indices

    for frame, image in zip(row(page, "sift").locator(".frame").all(), picks.images(), strict=True):
        frame.click()
        assert number_in_player(page) == read_number(image)


def test_clicking_the_timeline_seeks_without_the_server(page):
    open_example(page, "meadow")
    wait_for_player(page)
    requests = []
    page.on("request", lambda request: request.method == "POST" and requests.append(request.url))
    track = row(page, "uniform").locator(".track")
    box = track.bounding_box()
    track.click(position={"x": box["width"] / 3, "y": 16})

    share = page.locator("video").evaluate("video => video.currentTime / video.duration")
    assert share == pytest.approx(1 / 3, abs=0.005)
    playhead = row(page, "sift").locator(".playhead").bounding_box()
    assert playhead["x"] == pytest.approx(box["x"] + box["width"] / 3, abs=3)
    assert not [url for url in requests if "queue" in url]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad_text.mp4", "not a video"),
        ("bad_truncated.mp4", "truncated"),
        ("bad_empty.mp4", "empty"),
    ],
)
def test_a_bad_file_is_explained_and_the_page_carries_on(page, name, cause):
    upload(page, AWKWARD / "vp9.webm")
    upload(page, AWKWARD / name)
    expect(page.get_by_role("alert")).to_contain_text(f"{name}: ")
    assert cause in page.get_by_role("alert").inner_text().removeprefix(name)
    expect(page.locator("[data-action=read_again]")).to_have_count(0)
    if cause == "truncated":  # its header is whole, so it opens
        press(page, "Back to your upload")
    expect(page.locator(".file b")).to_have_text("vp9.webm")
    expect(page.locator(".frames .picture > img")).to_have_count(18)

    upload(page, AWKWARD / "single_frame.mp4")
    expect(page.locator(".frames .picture > img")).to_have_count(3)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_hidden_flash_is_marked_judged_saved_and_undone(page, tmp_path):
    open_example(page, "montage")
    press(page, "Hide a flash…")
    page.get_by_label("Your own picture").set_input_files(PICTURES["cat"])
    expect(page.get_by_role("radio", name="cat.jpg")).to_be_checked()
    page.locator("dialog").get_by_label("Pattern").select_option("pip")
    page.get_by_label("At, in seconds").fill("2")
    page.get_by_label("Length, in frames").fill("2")
    press(page, "Hide it and compare")

    expect(row(page, "sift").locator(".verdict")).to_have_text("caught")
    expect(row(page, "uniform").locator(".verdict")).to_have_text("missed")
    assert row(page, "sift").locator(".holds-flash").get_attribute("data-index") in ("48", "49")
    expect(page.locator(".track .flash")).to_have_count(3)

    row(page, "sift").locator(".holds-flash .enlarge").click()
    expect(page.locator("dialog .box")).to_be_visible()
    expect(page.locator("dialog a")).to_contain_text("768")
    frame = page.locator("dialog .picture > img")
    assert frame.evaluate("i => i.decode().then(() => i.naturalWidth)") == 768
    page.keyboard.press("Escape")

    with page.expect_download() as download:
        page.get_by_text("Download this video").click()
    download.value.save_as(tmp_path / "saved.mp4")
    assert framesift.select(tmp_path / "saved.mp4", k=6).indices == picked(row(page, "sift"))

    press(page, "Back to the original")
    settle(page)
    expect(page.locator(".file b")).to_have_text("montage.mp4")
    expect(page.locator(".verdict, .flash")).to_have_count(0)


def test_a_flash_is_never_hidden_over_another(page):
    open_example(page, "meadow")
    wait_for_player(page)
    page.click(".flag")
    press(page, "Hide a flash…")
    expect(page.get_by_label("At, in seconds")).to_have_value(re.compile(r"^3\."))
    page.get_by_label("At, in seconds").fill("7.65")
    press(page, "Hide it and compare")
    expect(page.locator("dialog").get_by_role("alert")).to_contain_text("already has a flash")


def test_a_file_dropped_anywhere_is_opened(page):
    page.get_by_role("tab", name="About").click()
    page.evaluate(DROP_ON_BODY, list((AWKWARD / "single_frame.mp4").read_bytes()))
    expect(page.locator(".file")).to_contain_text("1 frame ·")
    expect(row(page, "sift")).to_be_visible()


def test_markup_in_a_name_a_question_and_an_answer_is_only_text(page, runtime, tmp_path):
    markup = '<img src=bait onerror="document.title=1"> ![x](bait) {{7*7}} ${7*7}'
    runtime.reply = markup
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    upload(page, shutil.copy(AWKWARD / "h264_bframes.mp4", tmp_path / f"{markup}.mp4"))
    page.fill("#question", markup)
    press(page, "Ask")

    expect(page.locator(".file b")).to_have_text(f"{markup}.mp4")
    expect(page.locator(".answer p")).to_have_text([markup] * 3)
    press(row(page, "sift"), "Prompt")
    expect(page.locator("dialog pre")).to_have_text(f"6 frames, then: {markup}")
    assert page.title() == "framesift"
    assert not [url for url in requests if url.endswith("bait")]


def test_a_browser_that_plays_only_a_files_sound_gets_a_copy(page):
    page.route("**/video.mp4", lambda route: route.fulfill(path=AWKWARD / "bad_audio_only.mp4"))
    upload(page, AWKWARD / "h264_bframes.mp4")
    expect(page.locator("video")).to_have_attribute("src", re.compile("preview.mp4$"))
