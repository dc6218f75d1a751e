"""A reload, Back, the theme switch, a dropped network and a restart lose nothing."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from framesift.ui import launch
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.session import store
from framesift.ui.session.actions import perform
from framesift.ui.session.recovery import keepsake, recover
from framesift.ui.session.store import SessionStore
from harness.browsing import PATIENCE_MS, open_example, picked, press, row, set_k, settle, upload
from harness.space_page import app_frame, space_page
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "h264_bframes.mp4"


def present(page):
    """Do some work, and return what the page then shows."""
    upload(page, CLIP)
    set_k(page, 4)
    press(page, "VSUMM")
    page.fill("#question", "Which number?")
    press(page, "Ask")
    expect(page.locator("[data-finished=true]")).to_have_count(4)
    return shown(page)


def shown(page):
    page.wait_for_selector(".row", state="attached")
    settle(page)
    texts = page.locator(".file, .row h3, .answer p, #asked").all_text_contents()
    return texts, picked(page), page.input_value("#k"), page.input_value("#question")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_a_reload_keeps_the_work_the_players_time_and_unsent_words(page):
    before = present(page)
    page.reload()
    assert shown(page) == before

    page.locator(".frame").nth(2).click()
    page.wait_for_function("document.querySelector('video').currentTime > 0")
    seconds = page.evaluate("document.querySelector('video').currentTime")
    page.fill("#question", "Half a thou")
    page.reload()
    expect(page.locator("#question")).to_have_value("Half a thou")
    page.wait_for_function("to => document.querySelector('video').currentTime === to", arg=seconds)


def test_another_tab_at_the_same_address_starts_afresh(page):
    present(page)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".welcome")).to_be_visible()
    expect(other.locator("#k")).to_have_value("6")


def test_a_spaces_frame_comes_back_too_and_only_in_its_own_tab(browser, servers, runtime):
    """A new context is like Incognito, in which Chromium denies the frame its storage."""
    with space_page(servers["scripted"]) as url, browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(url)
        before = present(app_frame(page))
        open_tab(app_frame(page), "About")
        page.reload()
        assert shown(app_frame(page)) == before
        expect(app_frame(page).locator("#about")).to_be_visible()

        other = context.new_page()
        other.goto(url)
        expect(app_frame(other).locator(".welcome")).to_be_visible()


def test_back_moves_between_the_tabs_and_returns_from_another_page(page, servers):
    before = present(page)
    open_tab(page, "Benchmark")
    open_tab(page, "About")
    page.go_back()
    expect(page.locator("#benchmark")).to_be_visible()
    page.reload()
    expect(page.locator("#benchmark")).to_be_visible()
    page.go_back()
    expect(page.locator("#compare")).to_be_visible()

    page.goto(f"{servers['scripted']}robots.txt")
    page.go_back()
    assert shown(page) == before


def test_the_theme_switch_keeps_the_work(page):
    before = present(page)
    open_tab(page, "About")
    page.locator("footer").get_by_text("Settings").click()
    page.locator(".theme-button", has_text="Dark").click()
    expect(page.locator("body")).to_have_class(re.compile("dark"))
    assert shown(page) == before


@pytest.mark.parametrize("browser_knows", [True, False])
def test_a_click_during_a_network_drop_is_done_once_it_is_over(page, browser_knows):
    present(page)
    if browser_knows:
        page.context.set_offline(True)
    else:  # the click then reaches Gradio, which fails and reloads the page
        page.route("**/*", lambda route: route.abort("internetdisconnected"))
    press(row(page, "infoshot"), "Remove the InfoShot row")
    expect(page.locator(".status")).to_contain_text("not answering")
    page.context.set_offline(False)
    page.unroute("**/*")
    expect(page.locator(".row h3")).to_have_text(["Sift", "Uniform", "VSUMM"])
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    expect(page.locator(".status")).to_be_empty()


def test_pictures_that_a_drop_cut_off_are_fetched_again(page):
    page.route("**/*.jpg", lambda route: route.abort("internetdisconnected"), times=5)
    upload(page, CLIP)
    page.wait_for_function("""() => [...document.querySelectorAll(".frames .picture > img")]
        .filter((image) => image.naturalWidth).length === 18""")


def test_an_upload_that_a_reload_cut_short_is_named(page):
    page.route("**/gradio_api/upload", lambda _: None)
    page.on("dialog", lambda question: question.accept())
    page.set_input_files("#upload", CLIP)
    page.wait_for_selector(".status progress")
    page.reload()
    expect(page.locator(".status")).to_contain_text(f"The upload of {CLIP.name} was cut short")


def test_back_closes_a_dialog_and_the_keys_scroll_before_any_click(page):
    upload(page, CLIP)
    open_tab(page, "About")
    open_tab(page, "Compare")
    press(page, "Hide a flash…")
    page.wait_for_selector("dialog[open]")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.reload()
    page.wait_for_selector("#about")
    settle(page)
    page.keyboard.press("PageDown")
    page.wait_for_function("document.querySelector('#framesift').scrollTop > 0")


def test_an_action_that_is_sent_again_is_done_once(page):
    upload(page, CLIP)
    with page.expect_request("**/queue/join*") as sent:
        press(page, "VSUMM")
    settle(page)
    again = {**sent.value.post_data_json, "session_hash": "again"}
    page.request.post(sent.value.url, data=again)
    reply = page.request.get(sent.value.url.partition("join")[0] + "data?session_hash=again")
    assert '"success":true' in reply.text()
    set_k(page, 2)
    expect(row(page, "vsumm").locator(".frames li")).to_have_count(2)


def test_an_answer_streams_on_through_a_reload(page, runtime):
    runtime.is_slow = True
    upload(page, CLIP)
    press(page, "Ask")
    expect(page.locator("[data-finished=false]")).to_have_count(3)
    page.reload()
    expect(page.locator("[data-finished=false]")).to_have_count(3)
    runtime.is_slow = False
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    assert len(runtime.batches) == 1


def test_work_that_was_stopped_for_a_long_absence_goes_on_at_the_return(page, runtime, monkeypatch):
    monkeypatch.setattr(store, "GRACE_SECONDS", 1)
    runtime.is_slow = True
    upload(page, CLIP)
    press(page, "Ask")
    expect(page.locator("[data-finished=false]")).to_have_count(3)
    page.goto("about:blank")
    assert runtime.answer_closed.wait(120)
    runtime.is_slow = False
    page.go_back()
    expect(page.locator("[data-finished=true]")).to_have_count(3)


def sign_in(page):
    page.locator("input[type=text]").fill("anyone")
    page.locator("input[type=password]").fill("secret")
    page.get_by_role("button", name="Login").click()


@pytest.mark.parametrize("has_password", [False, True])
def test_a_restart_keeps_the_settings_and_says_what_to_do(restartable, browser, has_password):
    url, stop, start = restartable("secret" if has_password else "")
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    if has_password:
        sign_in(page)
    _, *before = present(page)
    press(row(page, "sift"), "Code")
    page.wait_for_selector("dialog[open]")

    stop()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    start()
    if has_password:
        page.get_by_role("button", name=re.compile("Sign in|Login")).wait_for()
        page.reload()  # as the button does, unless Gradio already has
        sign_in(page)
    expect(page.locator("#lost")).to_contain_text(f"Open {CLIP.name} again")
    upload(page, CLIP)
    page.wait_for_selector(".row")
    _, *after = shown(page)
    assert after == before
    expect(page.locator("#lost")).to_have_count(0)
    page.close()


def test_the_player_shows_its_first_frame_before_it_returns_to_its_place(page):
    open_example(page, "meadow")
    page.click(".flag")
    page.wait_for_function("document.querySelector('video').currentTime > 7")
    page.add_init_script("""
        window.firstAt = {};
        for (const type of ["durationchange", "seeking"])
          addEventListener(type, () => (firstAt[type] ??= performance.now()), true);
    """)
    page.reload()
    page.wait_for_function("firstAt.seeking && document.querySelector('video').currentTime > 7")
    waited_ms = page.evaluate("firstAt.seeking - firstAt.durationchange")
    assert waited_ms > 250, "or Chromium now and then keeps the first frame on show"


def test_the_password_works_in_a_spaces_frame(restartable, browser):
    url, *_ = restartable("secret")
    with space_page(url) as host, browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(host)
        sign_in(app_frame(page))
        expect(page.frame_locator("iframe").locator(".welcome")).to_be_visible()


def test_a_page_that_needs_the_password_again_says_so(restartable, browser):
    url, stop, start = restartable("secret")
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    sign_in(page)
    open_example(page, "meadow")
    stop()
    start()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".status")).to_contain_text("needs its password again")
    press(page, "Sign in")
    sign_in(page)
    expect(page.locator("#lost")).to_contain_text("meadow.mp4")
    page.close()


@pytest.fixture
def restartable(runtime, monkeypatch):
    """Start a server with a password. Give its address, and functions to stop and start it."""
    apps = []

    def start():
        port = apps[0].server_port if apps else None
        apps.append(launch(runtime=runtime, port=port, block=False))

    def serve(password):
        monkeypatch.setenv("FRAMESIFT_PASSWORD", password)
        start()
        return apps[0].local_url, lambda: apps[-1].close(), start

    yield serve
    apps[-1].close()


def test_every_setting_survives_in_the_keepsake(runtime):
    sessions = SessionStore(runtime, ServerLimits())
    old, new = (sessions.find(sessions.begin()) for _ in range(2))
    for action, fields in [
        ("set_backbone", {"backbone": "resnet18"}),
        ("set_budget", {"unit": "max_k", "k": 9}),
        ("set_budget", {"unit": "fps", "fps": 2.5}),
        ("set_question", {"question": "A <cat>?"}),
        ("set_model", {"model": "another"}),
        ("set_close_ups", {}),
        ("set_range", {"start": 1.5, "end": 3}),
        ("save_row", {"sampler": "sift", "use_question": "on"}),
        ("save_row", {"sampler": "infoshot", "alpha": 0, "backbone": "resnet50"}),
        ("save_row", {"sampler": "bolt", "query": "a dog"}),
        ("toggle_sampler", {"sampler": "infoshot"}),
    ]:
        perform(old, action, fields)
        assert not old.notice
    recover(new, keepsake(old))

    def without_ids(settings):
        return replace(settings, rows=tuple(replace(spec, id="") for spec in settings.rows))

    assert without_ids(new.settings) == without_ids(old.settings)


def test_a_keepsake_can_only_set_what_the_page_can(runtime):
    sessions = SessionStore(runtime, ServerLimits(k=5))
    session = sessions.find(sessions.begin())
    steps = [
        ("open_example", {"example": "meadow"}),
        ("set_budget", {"k": 64}),
        ("save_row", {"sampler": "lfs", "checkpoint": "/mine.safetensors"}),
    ]
    recover(session, {"video": "", "steps": steps})
    assert session.clip is None and session.settings.k == 5
    assert [(spec.name, spec.options) for spec in session.settings.rows] == [("lfs", {})]
