import json
import re
import shutil

from tests.support.barcode import AWKWARD
from tests.support.paths import ROOT
from tools.results import PAGE, RESULTS, with_tables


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
    assert with_tables(PAGE.read_text(), json.loads(RESULTS.read_text())) == PAGE.read_text()


def test_links_between_pages_lead_somewhere():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
