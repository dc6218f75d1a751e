"""Changing settings, slow and failing rows, answers, and what is made from the rows."""

import csv
import io
import json
import zipfile

from playwright.sync_api import expect

import framesift
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.session import store
from harness.browsing import open_example, picked, press, row, set_k, settle

MEADOW = EXAMPLES["meadow"].video


def test_a_new_budget_redraws_and_reuses_features(page, runtime):
    page.select_option("#backbone", "resnet18")
    open_example(page, "meadow")
    press(page, "Ask")
    expect(page.locator(".answer p")).to_have_text([runtime.reply] * 3)
    assert [len(batch) for batch in runtime.batches] == [3]
    embedded = runtime.frames_embedded

    set_k(page, 9)
    expect(page.locator(".frames .picture > img")).to_have_count(27)
    expect(page.locator(".answer p")).to_have_count(0)
    assert picked(row(page, "sift")) == framesift.select(MEADOW, k=9).indices

    page.select_option("#unit", "max_k")
    expect(page.locator("#budget-form")).to_contain_text("The others pick all 9.")
    settle(page)
    assert picked(row(page, "sift")) == framesift.select(MEADOW, max_k=9).indices

    page.select_option("#unit", "fps")
    page.fill("#fps", "0.25")
    page.press("#fps", "Enter")
    expect(page.locator(".frames .picture > img")).to_have_count(9)
    assert runtime.frames_embedded == embedded == 262


def test_a_slow_row_asks_first_shows_time_left_and_stops(page, runtime):
    runtime.speed, runtime.is_slow = 1, True
    page.select_option("#backbone", "resnet50")
    open_example(page, "meadow")
    slow = row(page, "infoshot")
    expect(slow).to_contain_text("This will take about")
    expect(page.locator(".frames .picture > img")).to_have_count(12)
    assert runtime.frames_embedded == 0

    press(slow, "Run it")
    expect(slow).to_contain_text("left")
    press(slow, "Stop this row")
    expect(slow).to_contain_text("Stopped")

    runtime.is_slow = False
    press(slow, "Resume this row")
    expect(slow.locator(".frames .picture > img")).to_have_count(6)
    assert runtime.frames_embedded == 262


def test_an_answer_ends_at_stop_and_when_the_tab_closes(page, runtime, monkeypatch):
    monkeypatch.setattr(store, "GRACE_SECONDS", 2)
    runtime.is_slow = True
    open_example(page, "meadow")
    for end in (lambda: press(page, "Stop"), page.close):
        runtime.answer_closed.clear()
        press(page, "Describe")
        settle(page)
        expect(page.locator("[data-finished=false]")).to_have_count(3)
        end()
        assert runtime.answer_closed.wait(120)


def test_one_rows_failure_leaves_the_others(page, runtime):
    runtime.failure = "the backbone is broken"
    page.select_option("#backbone", "resnet18")
    open_example(page, "meadow")
    expect(row(page, "infoshot").get_by_role("alert")).to_have_text(runtime.failure)
    press(page, "Ask")
    expect(page.locator(".answer p")).to_have_count(2)


def test_a_sampler_can_be_added_again_with_other_options(page):
    open_example(page, "meadow")
    press(page, "+ Add a row")
    dialog = page.locator("dialog")
    dialog.locator("[name=backbone]").select_option("resnet50")
    dialog.locator("[name=min_window]").fill("40")
    press(dialog, "Add the row")
    expect(dialog.get_by_role("alert")).to_contain_text("min_window must be at most")

    dialog.locator("[name=min_window]").fill("5")
    press(dialog, "Add the row")
    variants = row(page, "infoshot").locator(".variant")
    expect(variants).to_have_text(["Colour histogram", "ResNet-50 · min_window 5"])

    press(row(page, "infoshot").last, "Matrix")
    expect(dialog.locator(".dot")).to_have_count(6)
    expect(dialog.locator(".square")).to_have_count(3)
    expect(dialog).to_contain_text("alike in ResNet-50")


def test_the_download_holds_frames_sheet_json_csv_and_answers(page, runtime):
    open_example(page, "meadow")
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    with page.expect_download() as download:
        press(page, "Download")

    with zipfile.ZipFile(download.value.path()) as archive:
        record = json.loads(archive.read("1-sift/selection.json"))
        assert record["indices"] == picked(row(page, "sift"))
        files = {f"1-sift/{name}" for name in (*record["images"], "contact_sheet.jpg")}
        assert files <= set(archive.namelist())
        table = list(csv.DictReader(io.StringIO(archive.read("picks.csv").decode())))
        assert [int(pick["index"]) for pick in table] == picked(page)
        answers = json.loads(archive.read("answers.json"))
    assert answers["question"] == EXAMPLES["meadow"].question
    assert answers["answers"]["3-uniform"]["text"] == runtime.reply


def test_it_works_by_keyboard_at_phone_width_with_64_frames(page):
    page.set_viewport_size({"width": 375, "height": 740})
    page.locator("[data-example=meadow]").press("Enter")
    settle(page)
    set_k(page, 64)
    expect(page.locator(".frames .picture > img")).to_have_count(192)
    expect(page.locator("#k")).to_be_focused()
    assert page.locator("#framesift").evaluate("root => root.scrollWidth") <= 375

    page.locator(".frame").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("dialog img")).to_be_visible()


def test_visitors_see_only_their_own_video(open_page):
    first, second = open_page(), open_page()
    open_example(first, "meadow")
    open_example(second, "cockatoo")
    set_k(first, 2)
    expect(first.locator(".frames .picture > img")).to_have_count(6)
    expect(first.locator(".file b")).to_have_text("meadow.mp4")
    press(second, "Ask")
    expect(second.locator(".answer p")).to_have_count(3)
    expect(second.locator(".frames .picture > img")).to_have_count(18)


def test_about_explains_every_sampler_and_leads_to_the_api(page):
    page.get_by_role("tab", name="About").click()
    for sampler in framesift.SAMPLERS.values():
        expect(page.locator("#about")).to_contain_text(sampler.source)
    page.locator("footer").get_by_text("Use via API").click()
    expect(page.get_by_text('api_name="/select"').first).to_be_visible()
