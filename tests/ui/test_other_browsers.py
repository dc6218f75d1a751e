"""The walkthrough in Firefox and in WebKit, inside a Space's frame, where they differ most."""

import base64
import io
from contextlib import ExitStack, suppress

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

import framesift
from harness import other_browsers
from harness.other_browsers import Visitor, missing_programs
from harness.relay import Relay
from harness.space_page import space_page
from tests.support.barcode import AWKWARD, read_number

PLAYERS_PICTURE = """() => {
    const video = document.querySelector("video");
    if (!video?.videoWidth || video.seeking || video.readyState < 2) return null;
    const size = {width: video.videoWidth, height: video.videoHeight};
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(video, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""
PLAYERS_TIME = "() => document.querySelector('video')?.currentTime"


@pytest.fixture
def relay(servers, runtime):
    with Relay(servers["scripted"]) as relay:
        yield relay


@pytest.fixture(params=["firefox", "webkit"])
def visitor(request, tmp_path):
    missing = missing_programs(request.param)
    if missing:
        pytest.skip(f"needs {' and '.join(missing)} on the PATH: .ci/run shows how to get them")
    relay = request.getfixturevalue("relay")
    launch = getattr(other_browsers, request.param)
    with ExitStack() as stack:
        driver = stack.enter_context(launch(tmp_path))
        driver.get(stack.enter_context(space_page(relay.url)))
        visitor = Visitor(driver)
        visitor.enter_frame()
        yield visitor


def test_the_walkthrough(visitor, relay, runtime, tmp_path):
    answers = [runtime.reply] * 3
    for name in "mpeg4.avi", "trimmed_edit_list.mp4", "h264_bframes.mp4":
        seek_to_frames(visitor, AWKWARD / name)
    drag_a_range(visitor)
    visitor.click("#ask .primary")
    visitor.wait_for_texts("[data-finished=true] p", answers)
    dismiss_dialogs(visitor)
    reload(visitor)
    visitor.wait_for_texts("[data-finished=true] p", answers)
    go_back_a_tab(visitor)
    report = save_the_report(visitor, tmp_path)
    remove_a_row_while_offline(visitor, relay)

    visitor.driver.get(report.as_uri())
    assert visitor.texts(".answer p") == answers
    widths = visitor.evaluate("() => [...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 18 and all(widths)


def seek_to_frames(visitor, path):
    visitor.upload(path)
    picks = framesift.select(path, k=6, sampler="uniform")
    for index, image in list(zip(picks.indices, picks.images(), strict=True))[1::2]:
        visitor.click(f"[data-name=uniform] [data-index='{index}'] .frame")
        wait_for_number_in_player(visitor, read_number(image))


def wait_for_number_in_player(visitor, number):
    """A browser may say that a seek is over just before it paints the frame."""

    def shows_it():
        png = visitor.evaluate(PLAYERS_PICTURE)
        with suppress(AssertionError):  # there is no barcode yet
            return png and read_number(Image.open(io.BytesIO(base64.b64decode(png)))) == number

    visitor.wait_until(shows_it, f"the player never showed frame {number}")


def drag_a_range(visitor):
    """From the middle of the axis, straying over a row's words."""
    axis = visitor.find("#axis")
    drag = ActionChains(visitor.driver, duration=0).click_and_hold(axis)
    drag.move_by_offset(100, 0).move_by_offset(100, 25).release().perform()
    visitor.find("#clear-range")
    visitor.settle()
    duration = float(visitor.find("#rows").get_attribute("data-duration"))
    start = float(visitor.find("#range-start").get_property("value"))
    assert start == pytest.approx(duration / 2, abs=0.02)
    assert visitor.evaluate("() => String(getSelection())") == ""


def dismiss_dialogs(visitor):
    """By Escape and by the backdrop. Either gives the focus back."""
    escape = ActionChains(visitor.driver).send_keys(Keys.ESCAPE)
    backdrop = ActionChains(visitor.driver, duration=0)
    backdrop.w3c_actions.pointer_action.move_to_location(5, 300).click()
    for dismissal in escape, backdrop:
        visitor.find("[data-action=show_code]").send_keys(Keys.ENTER)
        visitor.find("dialog[open] pre")
        dismissal.perform()
        visitor.find("dialog:not([open])")
        visitor.settle()
        assert visitor.evaluate("() => document.activeElement.dataset.action") == "show_code"


def reload(visitor):
    visitor.find("#question").send_keys("Half a thou")
    words = visitor.find("#question").get_property("value")
    seconds = pytest.approx(visitor.evaluate(PLAYERS_TIME), abs=0.001)
    visitor.driver.refresh()
    visitor.enter_frame()
    visitor.find("[data-finished=true]")
    assert visitor.find("#question").get_property("value") == words
    visitor.wait_until(lambda: visitor.evaluate(PLAYERS_TIME) == seconds)


def go_back_a_tab(visitor):
    visitor.click("#tab-benchmark")
    visitor.find("#compare[hidden]")
    visitor.evaluate("() => history.back()")
    visitor.find("#benchmark[hidden]")


def save_the_report(visitor, home):
    visitor.click("[data-action=report]")
    report = visitor.wait_until(lambda: next(home.rglob("framesift-report.html"), None))
    visitor.wait_until(lambda: b"</html>" in report.read_bytes())
    visitor.click("[data-action=close_dialog]")
    visitor.settle()
    return report


def remove_a_row_while_offline(visitor, relay):
    def is_removed():
        visitor.enter_frame()  # Gradio reloads the page when the network is back
        return visitor.texts(".row h3") == ["Sift", "Uniform"]

    relay.cut()
    visitor.click("[data-name=infoshot] [data-action=remove_row]")
    visitor.wait_for_texts(".status", ["The server is not answering. Trying again…"])
    relay.mend()
    visitor.wait_until(is_removed, "the click was lost")
