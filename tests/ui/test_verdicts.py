"""A row is judged only on the flashes that it could have picked."""

import re
from dataclasses import replace

import pytest

from framesift.comparison.report import write_report
from framesift.synflash import Hidden
from framesift.ui.resources.limits import ServerLimits
from framesift.ui.server.regions import render_regions
from framesift.ui.session.actions import perform
from framesift.ui.session.settings import RowSpec
from framesift.ui.session.store import SessionStore
from tests.support.barcode import AWKWARD
from tests.support.sessions import finish

EARLY = Hidden("cut", 0, (1.0,) * 5, (0, 0, 1, 1))
LATE = replace(EARLY, first=25, shown=(1.0,) * 25)  # from 1 to 2 s


def verdicts(markup):
    return re.findall(r'<span class="verdict \w+"[^>]*>(.*?)</span>', markup)


@pytest.mark.parametrize(
    ("flashes", "expected", "budget_line"),
    [([EARLY], [], None), ([EARLY, LATE], ["caught"], "From K = 1")],
)
def test_a_flash_outside_the_range_is_not_missed(runtime, tmp_path, flashes, expected, budget_line):
    sessions = SessionStore(runtime, ServerLimits())
    session = sessions.find(sessions.begin())
    session.change_settings(rows=(RowSpec("uniform"),))
    session.open_video(AWKWARD / "h264_bframes.mp4", "clip.mp4")
    session.clip.flashes = flashes
    perform(session, "set_range", {"start": 1.1, "end": 1.6})
    perform(session, "sweep_budgets", {})
    finish(session)

    regions = render_regions(session)
    write_report(session.comparison(), tmp_path / "report.html")
    assert verdicts(regions["results"]) == expected
    assert verdicts((tmp_path / "report.html").read_text("utf-8")) == expected
    line = re.search(r"From K = \d+|Never|Only by luck", regions["budget"])
    assert (line and line[0]) == budget_line
    session.delete()
