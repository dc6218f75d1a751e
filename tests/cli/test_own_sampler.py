"""`--sampler package.module.Class`, and adding a sampler to a finished run."""

import json
import shutil
import sys

import pytest
from PIL import Image

from framesift import InputError, Selection, select
from framesift.cli import main
from framesift.errors import VideoError
from framesift.evaluation import Run, SamplerResults, runner
from tests.support.barcode import AWKWARD
from tests.support.own_samplers import forget_own_module
from tests.support.paths import STORED
from tests.support.scripted_models import Scripted, write_data

CLIP = str(AWKWARD / "vp9.webm")

pytestmark = pytest.mark.usefixtures("own_module")


def test_select_runs_it_with_options_and_draws_a_contact_sheet(tmp_path, capsys):
    options = "--sampler", "mine.Opening", "--option", "step=5", "--start", "1"
    assert main(["select", CLIP, "-k3", *options, "--json", "--out", "out"]) == 0
    assert json.loads(capsys.readouterr().out)["indices"] == [25, 30, 35]
    with Image.open("out/contact_sheet.jpg") as sheet:
        assert sheet.width > 3 * 320
    select(CLIP, k=1).save("out")
    assert not (tmp_path / "out/contact_sheet.jpg").exists()  # it would show other frames


def test_a_strangers_contact_sheet_is_kept(tmp_path, capsys):
    select(CLIP, k=1).save("out")
    (tmp_path / "out/contact_sheet.jpg").write_text("Mine")
    assert main(["select", CLIP, "--out", "out"]) == 1
    assert "contact_sheet.jpg is no part of" in capsys.readouterr().err
    assert (tmp_path / "out/contact_sheet.jpg").read_text() == "Mine"


def test_ask_runs_it(monkeypatch, capsys):
    monkeypatch.setattr("framesift.vlm.asking.load_model", lambda *_, **__: Scripted(lambda _: "A"))
    assert main(["ask", CLIP, "What?", "-k2", "--sampler=mine.Opening", "--start=2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["selection"]["indices"] == [50, 51]


def test_opening_its_selection_imports_nothing():
    assert main(["select", CLIP, "-k2", "--sampler=mine.Opening", "--out=out"]) == 0
    record = Selection.load("out", video=CLIP).to_dict()
    forget_own_module()
    picks = Selection.load("out", video=CLIP)
    assert picks.to_dict() == record and record["sampler_class"] == "mine.Opening"
    with pytest.raises(InputError, match=r"import mine\.Opening"):
        select(CLIP, sampler=picks.sampler)
    with pytest.raises(InputError, match="sampler must be one of"):
        select(CLIP, sampler="mine.Opening")
    assert "mine" not in sys.modules


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["best"], "sampler must be one of"),
        (["mine.py/Opening"], "as package.module.Class"),
        (["absent.Opening"], "No module named 'absent'"),
        (["mine.Absent"], "mine has no Absent"),
        (["mine.Pick"], "must be a subclass"),
        (["mine.Nameless"], "must set its name"),
        (["mine.Namesake"], "'uniform' is taken"),
        (["mine.Short"], "picked 2 frames for a budget of 3"),
        (["mine.Opening", "--option=step=0"], "picked a frame twice"),
        (["mine.Opening", "--option=step=50"], "picked 100; frames are 0 to 89"),
    ],
)
def test_a_wrong_one_is_one_line(options, message, capsys):
    assert main(["select", CLIP, "-k3", "--sampler", *options]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """Run the command afresh, and return the samplers that it ran on any video."""
    write_data(tmp_path)

    def evaluate(*options, status=0):
        ran = set()

        def noting_select(video, *, sampler, **others):
            ran.add(sampler.name)
            return select(video, sampler=sampler, **others)

        monkeypatch.setattr(runner, "select", noting_select)
        forget_own_module()
        assert main(["evaluate", "data.jsonl", "-k2", "--out=run", *options]) == status
        return ran

    return evaluate


def picks_of(sampler, folder):
    records = Run.open(folder / "run").records().values()
    return [row["indices"] for row in SamplerResults.of(records, sampler, "K=2").rows]


def test_it_is_added_to_a_finished_run_and_compared_with_any_other(evaluate, tmp_path, capsys):
    assert evaluate() == {"sift", "uniform"}
    before = picks_of("uniform", tmp_path)
    assert evaluate("--sampler", "mine.Opening", "--against", "sift") == {"opening"}
    assert "| K=2, less sift" in capsys.readouterr().out
    assert picks_of("opening", tmp_path) == [[0, 1]] * 3 and picks_of("uniform", tmp_path) == before
    assert evaluate("--sampler", "sift", "uniform", "--against", "mine.Opening") == set()
    assert "| K=2, less opening" in capsys.readouterr().out
    assert evaluate() == set() and "mine" not in sys.modules
    assert list(Run.open(tmp_path / "run").plan["samplers"]) == ["sift", "uniform", "opening"]


def test_only_it_is_run_again_once_its_file_is_edited(evaluate, own_module, tmp_path):
    samplers = "--sampler", "uniform", "mine.Opening"
    evaluate(*samplers)
    own_module.write_text(own_module.read_text().replace("self.step * n", "7 + n"))
    assert evaluate(*samplers) == {"opening"}
    assert picks_of("opening", tmp_path) == [[7, 8]] * 3


def test_a_failure_in_adding_one_loses_no_result(evaluate, tmp_path, monkeypatch):
    def fail(*_):
        raise VideoError("the disk is away")

    evaluate("--sampler", "uniform")
    with monkeypatch.context() as patch:
        patch.setattr(runner, "run_item", fail)
        evaluate("--sampler", "uniform", "mine.Opening", status=1)
    assert evaluate("--sampler", "uniform", "mine.Opening") == {"opening"}


def test_a_stored_run_with_one_opens_without_it(tmp_path):
    shutil.copytree(STORED / "run-2-own-sampler", tmp_path / "run")
    assert picks_of("opening", tmp_path) == [[0, 1]] and "mine" not in sys.modules
    records = Run.open(tmp_path / "run").records().values()
    assert SamplerResults.of(records, "sift", "K=2").false_alarms_a_minute() == 0
