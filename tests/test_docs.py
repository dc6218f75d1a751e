import json
import re
import shutil
from dataclasses import fields

import pytest

from framesift.backbones import NETWORKS
from framesift.ui.resources.limits import ServerLimits
from tests.support.barcode import AWKWARD
from tests.support.paths import ROOT
from tools.results.__main__ import PAGE, RESULTS, SPEED_PAGE, with_tables
from tools.results.speed import picking_times

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
SETTING = r"\bFRAMESIFT_[A-Z0-9_]*[A-Z0-9]\b"  # not a prefix, such as FRAMESIFT_LIMIT_*


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_librarys_examples_run(tmp_path, monkeypatch):
    shutil.copy(AWKWARD / "h264_open_gop.mp4", tmp_path / "clip.mp4")
    shutil.copy(ROOT / "assets" / "pictures" / "cat.jpg", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in examples("library.md"):
        exec(code, names)
    assert len(names["picks"]) == 8 and names["hidden"].frames == range(50, 53)


def test_the_example_of_a_new_sampler_runs(tmp_path, monkeypatch, capsys):
    shutil.copy(AWKWARD / "vp9.webm", tmp_path / "clip.mp4")
    monkeypatch.chdir(tmp_path)
    exec(*examples("samplers.md"), {"__name__": __name__})
    assert capsys.readouterr().out == "[0, 1, 2]\n"


def test_the_results_page_shows_the_pages_figures():
    assert (
        with_tables(PAGE.read_text(), json.loads(RESULTS.read_text())["tables"]) == PAGE.read_text()
    )


def test_the_pages_times_are_those_of_the_speed_page():
    times = picking_times(SPEED_PAGE.read_text(encoding="utf-8"))
    assert times in json.loads(RESULTS.read_text())["tables"], "run python -m tools.results"


def test_the_pages_answer_figures_are_in_the_docs_once():
    [answers] = [t for t in json.loads(RESULTS.read_text())["tables"] if t["id"] == "answers"]
    for row in answers["rows"]:
        for cell in filter(None, row["cells"]):
            pages = [page.name for page in PAGES if cell in page.read_text(encoding="utf-8")]
            assert pages == ["answers.md"], cell


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """Return the anchors that GitHub gives a page: "Resuming, and GPUs" gets resuming-and-gpus."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), f"no file for {link}"
        assert not anchor or anchor in anchors(target), f"no heading for {link}"


def settings_in_code():
    source = "\n".join(file.read_text() for file in (ROOT / "framesift").rglob("*.py"))
    limits = {f"FRAMESIFT_LIMIT_{field.name.upper()}" for field in fields(ServerLimits)}
    weights = {f"FRAMESIFT_{network.upper()}_WEIGHTS" for network in NETWORKS}
    return set(re.findall(SETTING, source)) | limits | weights


def test_the_table_of_settings_lists_exactly_those_in_the_code():
    page = (ROOT / "docs" / "settings.md").read_text()
    first_column = " ".join(re.findall(r"^\| (.*?) \|", page, re.MULTILINE))
    assert set(re.findall(SETTING, first_column)) == settings_in_code()
