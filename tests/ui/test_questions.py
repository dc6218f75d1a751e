"""Samplers that take the question, the model menu, and estimates."""

import pytest
from playwright.sync_api import expect

from framesift.ui.resources.rates import RateEstimator
from harness.browsing import press, row, settle, upload
from harness.visiting import Tab
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_bframes.mp4"


@pytest.fixture
def tab(servers, runtime):
    with Tab(servers["scripted"]) as tab:
        yield tab.open_video(CLIP).settle()


def test_bolt_follows_the_question_and_sift_only_when_switched_on(page, runtime):
    upload(page, CLIP)
    page.fill("#question", "")
    press(page, "BOLT")
    expect(row(page, "bolt")).to_contain_text("Type one above")

    page.locator("#question").press_sequentially("A cat?")
    page.locator("#question").blur()
    expect(row(page, "bolt").locator(".frames .picture > img")).to_have_count(6)
    assert runtime.queries == ["A cat?"]
    expect(row(page, "sift").locator(".variant")).to_be_empty()

    press(row(page, "sift"), "Options")
    page.get_by_label("Look for what the question asks about").check()
    press(page, "Apply")
    expect(row(page, "sift").locator(".variant")).to_have_text("SigLIP · “A cat?”")

    page.select_option("#model-name", "another")
    settle(page)
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(4)
    assert runtime.models_asked_for == ["another"]


def test_one_click_runs_the_rows_that_share_a_network_and_a_new_question_is_free(tab, runtime):
    runtime.speed = 0.01
    for sampler in "bolt", "aks", "transnet":
        tab.act("toggle_sampler", sampler=sampler).settle()
        assert "This will take about" in tab.row(sampler).html
    tab.act("run_row", row=tab.row("bolt").id).settle()
    assert [tab.row(name).state for name in ("bolt", "aks", "transnet")] == [
        "done",
        "done",
        "waiting",
    ]

    embedded = runtime.frames_embedded
    tab.act("set_question", question="A dog?").settle()
    assert tab.row("aks").indices and runtime.queries[-1] == "A dog?"
    assert runtime.frames_embedded == embedded


def test_a_visitor_cannot_name_a_checkpoint(tab, runtime):
    runtime.speed = 0.01
    tab.act("save_row", sampler="lfs", checkpoint="/mine.safetensors").settle()
    tab.act("show_options", row=tab.row("lfs").id)
    assert "checkpoint" not in tab.regions["dialog"] and "ResNet" not in tab.regions["dialog"]
    assert "mine" not in tab.act("show_code", row=tab.row("lfs").id).text


def test_a_refusal_shows_on_its_own_row_and_the_others_keep_their_answers(tab, runtime):
    runtime.refusal = "Too many frames."
    tab.act("ask", question="What?").settle()
    assert tab.errors == [runtime.refusal] and runtime.refusal in tab.row("sift").html
    answers = [tab.row(name).answer for name in ("sift", "infoshot", "uniform")]
    assert answers == [None, runtime.reply, runtime.reply]


def test_answers_are_estimated_before_they_are_asked_for(tab):
    assert "The answers will take about" in tab.act("set_model", model="another").text


def test_a_rate_guesses_and_then_learns_most_from_long_runs():
    rate = RateEstimator(guess=2)
    assert rate.seconds_for(10) == 20
    rate.record(1, seconds=5)
    rate.record(999, seconds=995)
    assert rate.seconds_for(10) == 10
