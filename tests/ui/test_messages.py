"""No message from a browser, however it is damaged, leaves a tab unable to start."""

import pytest

from harness.visiting import Tab
from tests.support.barcode import AWKWARD

FIRST_ROWS = ["sift", "infoshot", "uniform"]


@pytest.mark.parametrize(
    "keepsake",
    [
        "text",
        {"video": "clip.mp4"},
        {"video": "clip.mp4", "steps": 5},
        {"video": "clip.mp4", "steps": [["set_budget"]]},
        {"video": "clip.mp4", "steps": [["set_budget", None]]},
        {"video": "clip.mp4", "steps": [[["set_budget"], {}]]},
    ],
)
def test_a_keepsake_of_another_shape_gives_a_fresh_page(servers, runtime, keepsake):
    with Tab(servers["scripted"], keepsake=keepsake) as tab:
        tab.open_video(AWKWARD / "h264_bframes.mp4")
        assert all(tab.row(name) for name in FIRST_ROWS) and not tab.errors


@pytest.mark.parametrize("message", [{}, {"secret": ["a"]}, {"secret": None}])
def test_a_secret_of_another_shape_names_no_session(servers, runtime, message):
    with Tab(servers["scripted"]) as tab:
        assert tab._call("poll", message) == {"ended": True}
        assert tab._call("begin", message)["secret"]
