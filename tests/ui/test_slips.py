"""A keystroke, a stray click or a double click loses nothing, and one Stop ends all the work."""

import threading

import pytest
from playwright.sync_api import expect

from framesift import Video
from framesift.ui.session import flashes
from framesift.ui.session.preview import Preview
from framesift.vlm import CAPTION_PROMPTS
from harness.browsing import open_example, press, row, set_k, settle, upload
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_bframes.mp4"


@pytest.fixture
def page(page):
    upload(page, CLIP)
    return page


def ask(page, question="Which number?"):
    page.fill("#question", question)
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(page.locator(".row").count())


def titles(page):
    return expect(page.locator(".row h3"))


def test_answers_stay_under_their_question_until_the_next_is_asked(page, runtime):
    ask(page)
    page.fill("#question", "Something else ")
    page.select_option("#model-name", "another")
    settle(page)
    expect(page.locator("[data-finished=true] p")).to_have_text([runtime.reply] * 3)
    expect(page.locator("#asked")).to_have_text("Asked of scripted: Which number?")

    page.fill("#question", " ")
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_have_text("Type a question first.")
    expect(page.locator("[data-finished=true]")).to_have_count(3)


def test_an_answer_is_never_shown_as_that_of_other_frames_and_returns_with_its_own(page, runtime):
    ask(page)
    set_k(page, 3)
    expect(row(page, "sift").locator(".answer")).to_contain_text("6 frames that this row had")
    expect(page.locator("[data-finished]")).to_have_count(0)
    set_k(page, 6)
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    assert len(runtime.batches) == 1


def test_a_description_is_labelled_while_it_streams_and_once_it_is_stopped(page, runtime):
    runtime.is_slow = True
    press(page, "Describe")
    expect(page.locator("[data-finished=false]")).to_have_count(3)
    expect(page.locator("#asked")).to_contain_text(CAPTION_PROMPTS["short"])
    press(page, "Stop")
    expect(page.locator(".answer [data-answer=stopped]")).to_have_count(3)
    expect(page.locator("#asked")).to_contain_text(CAPTION_PROMPTS["short"])


def test_removing_a_row_leaves_the_others_answering_and_can_be_undone(page, runtime):
    runtime.is_slow = True
    press(page, "Ask")
    expect(page.locator("[data-finished=false]")).to_have_count(3)
    press(page, "Remove the InfoShot row")
    titles(page).to_have_text(["Sift", "Uniform"])
    runtime.is_slow = False
    expect(page.locator("[data-finished=true]")).to_have_count(2)
    press(page, "Undo")
    titles(page).to_have_text(["Sift", "InfoShot", "Uniform"])
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    assert len(runtime.batches) == 1


def test_removals_can_be_undone_after_other_changes(page):
    ask(page)
    press(page, "Remove the Sift row")
    press(page, "Remove the Uniform row")
    page.fill("#question", "Another?")
    press(page, "Undo")
    titles(page).to_have_text(["InfoShot", "Uniform"])
    press(page, "Undo")
    titles(page).to_have_text(["Sift", "InfoShot", "Uniform"])
    expect(page.locator("[data-finished=true]")).to_have_count(3)


def test_each_video_keeps_its_own_answers(page, runtime):
    answers = page.locator("[data-finished=true] p")
    runtime.reply = "Mine."
    ask(page)
    open_example(page, "meadow")
    expect(answers).to_have_count(0)
    runtime.reply = "A meadow."
    ask(page)
    press(page, "Back to your upload")
    expect(answers).to_have_text(["Mine."] * 3)
    open_example(page, "meadow")
    expect(answers).to_have_text(["A meadow."] * 3)

    upload(page, CLIP)  # though it has the same name, it could be another video
    expect(page.locator(".file b")).to_have_text(CLIP.name)
    expect(page.locator("#asked")).to_have_count(0)
    assert len(runtime.batches) == 2


def test_a_refused_range_does_not_stay_in_its_form(page):
    page.fill("#range-end", "2")
    page.fill("#range-start", "3")
    page.press("#range-start", "Enter")
    expect(page.get_by_role("alert")).to_have_text("The range must end after it starts, at 3 s.")
    press(page, "Whole video")
    expect(page.locator("#range-start")).to_have_value("")


def test_a_click_beside_a_dialog_does_not_end_its_work(page, monkeypatch):
    write, may_write = flashes.write_copy, threading.Event()
    monkeypatch.setattr(flashes, "write_copy", lambda *given: may_write.wait() and write(*given))
    press(page, "Hide a flash…")
    press(page, "Hide it and compare")
    page.wait_for_selector("#dialog-progress")
    page.mouse.click(5, 5)
    may_write.set()
    expect(page.locator(".flag")).to_be_visible()


def test_ask_on_a_phone_brings_an_answer_into_view(page):
    page.set_viewport_size({"width": 390, "height": 560})
    expect(page.locator(".answer").first).not_to_be_in_viewport()
    ask(page)
    expect(page.locator(".answer").first).to_be_in_viewport()


def test_ask_answers_for_rows_that_finish_later(page, runtime):
    runtime.speed = 0.01
    page.select_option("#backbone", "resnet50")
    expect(row(page, "infoshot")).to_contain_text("This will take about")
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(2)
    press(page, "Run it")
    press(page, "VSUMM")
    expect(page.locator("[data-finished=true]")).to_have_count(4)
    assert sum(map(len, runtime.batches)) == 4


def slow_double_click(page, button):
    """The page redraws between the two halves, as it does on a quick server."""
    button.hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)


def test_a_double_click_counts_once(page):
    slow_double_click(page, page.get_by_label("Remove the Sift row"))
    titles(page).to_have_text(["InfoShot", "Uniform"])
    slow_double_click(page, page.get_by_role("button", name="VSUMM"))
    titles(page).to_have_text(["InfoShot", "Uniform", "VSUMM"])

    press(page, "+ Add a row")
    page.get_by_role("button", name="Add the row").evaluate("b => { b.click(); b.click(); }")
    settle(page)
    titles(page).to_have_text(["InfoShot", "Uniform", "VSUMM", "InfoShot"])

    with page.expect_download():
        slow_double_click(page, page.get_by_role("button", name="Download", exact=True))
    expect(page.locator("dialog")).to_be_visible()


def test_a_chip_brings_back_its_rows_as_they_were(page):
    press(page, "+ Add a row")
    page.locator("dialog [name=min_window]").fill("5")
    press(page, "Add the row")
    titles(page).to_have_count(4)
    ask(page)
    press(page, "InfoShot")
    titles(page).to_have_text(["Sift", "Uniform"])
    press(page, "InfoShot")
    titles(page).to_have_text(["Sift", "InfoShot", "Uniform", "InfoShot"])
    expect(row(page, "infoshot").last).to_contain_text("min_window 5")
    expect(page.locator("[data-finished=true]")).to_have_count(4)


def test_each_unit_of_the_budget_remembers_its_number(page):
    set_k(page, 9)
    page.select_option("#unit", "fps")
    page.fill("#fps", "2")
    page.select_option("#unit", "k")
    expect(page.locator("#k")).to_have_value("9")
    page.select_option("#unit", "fps")
    expect(page.locator("#fps")).to_have_value("2")


def test_an_example_does_not_cost_the_visitor_their_upload(page):
    page.fill("#question", "Mine?")
    open_example(page, "meadow")
    open_example(page, "cockatoo")
    press(page, "Back to your upload")
    expect(page.locator(".file b")).to_have_text(CLIP.name)
    expect(page.locator("#question")).to_have_value("Mine?")
    expect(page.locator(".frames .picture > img")).to_have_count(18)


def test_one_stop_ends_all_the_work_and_one_resume_finishes_it(page, runtime, monkeypatch):
    scan, may_scan = Video.scan, threading.Event()
    monkeypatch.setattr(Video, "scan", lambda video: may_scan.wait() and scan(video))
    page.set_input_files("#upload", AWKWARD / "mpeg4.avi")
    expect(page.locator(".file b")).to_have_text("mpeg4.avi")
    press(page, "Ask")
    press(page, "Stop")
    expect(page.locator(".row[data-state=stopped]")).to_have_count(3)
    expect(page.locator(".progress")).to_have_count(0)
    may_scan.set()
    expect(page.get_by_role("button", name="Resume", exact=True)).to_be_focused()
    press(page, "Resume")
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    expect(page.locator("video")).to_be_visible()


def test_an_upload_shows_its_progress_and_can_be_cancelled(page):
    network = page.context.new_cdp_session(page)
    conditions = {"offline": False, "latency": 0, "downloadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {**conditions, "uploadThroughput": 200_000})
    page.set_input_files("#upload", {"name": "big.mp4", "mimeType": "", "buffer": bytes(9**7)})
    page.wait_for_function("document.querySelector('.status progress')?.value > 0.02")
    with page.expect_event("requestfailed"):
        press(page, "Cancel")
    expect(page.locator(".status")).to_be_empty()
    expect(page.locator(".file b")).to_have_text(CLIP.name)


def test_an_upload_that_breaks_off_can_be_tried_again(page):
    page.route("**/gradio_api/upload", lambda route: route.abort(), times=1)
    page.set_input_files("#upload", AWKWARD / "vp9.webm")
    expect(page.locator(".status")).to_contain_text("the connection broke")
    press(page, "Try again")
    expect(page.locator(".file b")).to_have_text("vp9.webm")


def test_a_click_before_the_player_is_ready_seeks_once_it_is(page, monkeypatch):
    write, may_write = Preview._write_copy, threading.Event()
    monkeypatch.setattr(Preview, "_write_copy", lambda preview: may_write.wait() and write(preview))
    page.set_input_files("#upload", AWKWARD / "mpeg4.avi")
    expect(page.locator(".file b")).to_have_text("mpeg4.avi")
    frame = row(page, "uniform").locator(".frame").last
    frame.click()
    may_write.set()
    is_there = "to => Math.abs(document.querySelector('video')?.currentTime - to) < 0.001"
    page.wait_for_function(is_there, arg=float(frame.get_attribute("data-seek")))


def test_the_focus_stays_put_after_an_action(page):
    row(page, "sift").get_by_role("button", name="Code").press("Enter")
    page.wait_for_selector("dialog[open]")
    page.keyboard.press("Escape")
    settle(page)
    expect(row(page, "sift").get_by_role("button", name="Code")).to_be_focused()

    page.get_by_label("Remove the InfoShot row").press("Enter")
    expect(row(page, "uniform")).to_be_focused()
    page.get_by_role("button", name="VSUMM").press("Enter")
    settle(page)
    expect(page.get_by_role("button", name="VSUMM", exact=True)).to_be_focused()


def test_a_refusal_is_on_screen_wherever_the_visitor_has_scrolled_to(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.fill("#question", "")
    set_k(page, 12)
    settle(page)
    page.evaluate("document.querySelector('#ask').requestSubmit()")
    expect(page.locator("#question")).not_to_be_in_viewport()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    press(page, "Dismiss")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_press_on_a_dialogs_own_edge_where_its_scroll_bar_is_does_not_close_it(page):
    press(row(page, "sift"), "Code")
    box = page.wait_for_selector("dialog[open]").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 0.5, box["y"] + box["height"] / 2)
    settle(page)
    expect(page.locator("dialog")).to_be_visible()
