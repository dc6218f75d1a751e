"""The page fits where it is shown: a projector, a phone, a tablet and a Space's frame."""

import threading

import pytest
from playwright.sync_api import expect

from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.session.rows import Row
from harness.browsing import PATIENCE_MS, open_example, press, row, set_k, settle, upload
from harness.footage import encode
from harness.space_page import app_frame, space_page

PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
TOUCH = {"has_touch": True, "is_mobile": True}
PHONE = {"viewport": {"width": 390, "height": 844}, **TOUCH}
SMALL_PHONE = {"viewport": {"width": 360, "height": 640}, **TOUCH}
TABLET = {"viewport": {"width": 820, "height": 1180}, **TOUCH}
TABLET_ON_ITS_SIDE = {"viewport": {"width": 1024, "height": 768}, **TOUCH}
TWO_LINES = (
    "A cat appears only briefly, lying on the grass beside a large white rabbit, "
    "which then stretches and climbs out of its burrow."
)
FINGER_PIXELS = 36
IS_UNCOVERED = """element => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""

framed_or_not = pytest.mark.parametrize("in_space", [False, True], ids=["alone", "in a Space"])
projector_or_phone = pytest.mark.parametrize(
    "device", [PROJECTOR, PHONE], ids=["projector", "phone"]
)


@pytest.fixture
def visit(browser, servers, runtime):
    """Open the page on a device, and give its frame."""
    contexts, faults = [], []

    def visit(device, *, in_space=False):
        context = browser.new_context(**device)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(event.error))
        page = context.new_page()
        page.goto(space_url if in_space else servers["scripted"])
        frame = app_frame(page) if in_space else page.main_frame
        frame.wait_for_selector(".welcome")
        return frame

    with space_page(servers["scripted"]) as space_url:
        yield visit
    for context in contexts:
        context.close()
    assert faults == []


def assert_in_view(part):
    """All of it is in the browser's window, and its middle is behind nothing."""
    box, window = part.bounding_box(), part.page.viewport_size
    assert box["x"] >= 0 and box["x"] + box["width"] <= window["width"]
    assert box["y"] >= 0 and box["y"] + box["height"] <= window["height"]
    assert part.evaluate(IS_UNCOVERED)


def assert_nothing_scrolls_sideways(app):
    assert app.locator("#framesift").evaluate("root => root.scrollWidth - root.clientWidth") == 0


def ask(app):
    app.fill("#question", "What appears briefly?")
    press(app, "Ask")
    expect(app.locator("[data-finished=true]")).to_have_count(3)
    settle(app)


def test_a_spaces_frame_follows_the_window_and_not_its_content(visit):
    app = visit(PROJECTOR, in_space=True)
    open_example(app, "meadow")
    set_k(app, 64)
    settle(app)
    for height in 720, 500, 900, 720:
        app.page.set_viewport_size({"width": 1280, "height": height})
        app.page.wait_for_function(
            "height => document.querySelector('iframe').getBoundingClientRect().bottom === height",
            arg=height,
        )


@projector_or_phone
def test_dialogs_open_on_screen_in_a_space(visit, device):
    app = visit(device, in_space=True)
    open_example(app, "meadow")
    ask(app)
    for action in "show_frame", "show_matrix", "show_code", "show_prompt", "show_options":
        row(app, "infoshot").locator(f"[data-action={action}]").last.click()
        settle(app)
        assert_in_view(app.locator("dialog"))
        app.locator("dialog").evaluate("dialog => dialog.scrollTo(0, dialog.scrollHeight)")
        assert_in_view(app.get_by_label("Close", exact=True))
        press(app, "Close")
        settle(app)


@framed_or_not
def test_three_rows_and_their_answers_fit_a_projector(visit, runtime, in_space):
    runtime.reply = TWO_LINES
    app = visit(PROJECTOR, in_space=in_space)
    open_example(app, "meadow")
    ask(app)
    for part in app.locator("video, #question, #axis, .row, #k, #backbone").all():
        assert_in_view(part)
    assert app.locator(".answer p").first.bounding_box()["height"] > 30
    assert app.locator(".frames .picture").first.bounding_box()["width"] >= 115


def test_the_rows_stay_put_while_a_long_question_is_answered(visit, runtime):
    app = visit(PROJECTOR)
    open_example(app, "meadow")
    axis_before = app.locator("#axis").bounding_box()
    runtime.is_slow = True
    app.fill("#question", TWO_LINES * 2)
    press(app, "Ask")
    expect(app.locator("[data-finished=false]")).to_have_count(3)
    assert app.locator("#axis").bounding_box() == axis_before
    assert_in_view(app.get_by_role("button", name="Stop"))
    press(app, "Stop")
    settle(app)


@framed_or_not
@projector_or_phone
def test_the_player_and_the_axis_stay_in_view_of_the_last_row(visit, device, in_space):
    app = visit(device, in_space=in_space)
    open_example(app, "meadow")
    set_k(app, 16)
    settle(app)
    row(app, "uniform").evaluate("row => row.scrollIntoView({ block: 'end' })")
    assert app.locator("#framesift").evaluate("root => root.scrollTop") > 100
    assert_in_view(app.locator("video"))
    assert_in_view(app.locator("#axis"))

    open_example(app, "launch-pad")
    assert_in_view(app.locator("#question"))


@pytest.mark.parametrize(
    ("size", "least_area", "rows_in_view"),
    [((108, 192), 70 * 125, 3), ((128, 128), 90 * 90, 3), ((256, 72), 250 * 70, 2)],
    ids=["vertical", "square", "panorama"],
)
def test_frames_take_the_videos_shape(visit, tmp_path, size, least_area, rows_in_view):
    app = visit(PROJECTOR)
    upload(app, encode(EXAMPLES["meadow"].video, tmp_path / "shaped.mp4", size, seconds=2))
    ask(app)
    mount = app.locator(".mount").first.bounding_box()
    assert mount == app.locator(".mount .picture").first.bounding_box()
    assert mount["width"] / mount["height"] == pytest.approx(size[0] / size[1], rel=0.01)
    assert mount["width"] * mount["height"] >= least_area
    for part in app.locator(".row").all()[:rows_in_view]:
        assert_in_view(part)

    app.locator("#backbone").scroll_into_view_if_needed()
    assert_in_view(app.locator("#backbone"))
    assert_in_view(app.locator("video"))


def test_a_row_of_many_frames_says_how_many_and_unfolds(visit, monkeypatch):
    app = visit(PROJECTOR)
    open_example(app, "meadow")
    sift = row(app, "sift")
    shown = sift.locator(".frame:visible")
    set_k(app, 16)
    expect(shown).to_have_count(16)
    expect(sift.get_by_text("Show all")).to_have_count(0)

    set_k(app, 64)
    expect(sift.get_by_text("15 of 64")).to_be_visible()
    expect(shown).to_have_count(15)
    expect(sift.locator(".holds-flash").first).to_be_visible()
    sift.get_by_text("Show all").click()
    expect(shown).to_have_count(64)

    most = ServerLimits().k
    pick, may_pick = Row.pick, threading.Event()
    monkeypatch.setattr(Row, "pick", lambda row: may_pick.wait() and pick(row))
    set_k(app, most)
    expect(shown).to_have_count(0)
    may_pick.set()
    expect(shown).to_have_count(most)
    sift.get_by_text("Show fewer").click()
    expect(shown).to_have_count(15)
    assert_in_view(sift.get_by_text(f"15 of {most}"))


@pytest.mark.parametrize(
    ("device", "in_space"),
    [(PHONE, False), (SMALL_PHONE, True), (TABLET, False), (TABLET_ON_ITS_SIDE, True)],
    ids=["phone", "small phone in a Space", "tablet", "tablet on its side in a Space"],
)
def test_a_touch_screen_starts_with_upload_and_has_room_for_a_finger(visit, device, in_space):
    app = visit(device, in_space=in_space)
    upload_button = app.locator("label.button:visible", has_text="Upload").last
    assert_in_view(upload_button)
    with app.page.expect_file_chooser() as choosing:
        upload_button.tap()
    assert_nothing_scrolls_sideways(app)
    choosing.value.set_files(EXAMPLES["meadow"].video)
    app.wait_for_selector(".row")
    settle(app)
    assert_in_view(upload_button)

    ask(app)
    for control in app.locator("#framesift :is(button, select):not(.enlarge):visible").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= FINGER_PIXELS, control.inner_text()
    for tab in "Compare", "Budget", "Benchmark", "About":
        app.get_by_role("tab", name=tab).tap()
        settle(app)
        assert_nothing_scrolls_sideways(app)
