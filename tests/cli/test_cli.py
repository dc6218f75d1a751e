import json
import shutil

import pytest

from framesift import select
from framesift.cli import main
from harness.tiny_models import save_tiny_model
from tests.support.barcode import AWKWARD

CLIP = AWKWARD / "vp9.webm"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def test_json_is_the_librarys_selection(run):
    options = "--sampler", "infoshot", "--backbone", "hsv", "--option", "alpha=0.3"
    status, out, err = run("select", CLIP, "--fps", 1, *options, "--json")
    printed = json.loads(out)
    assert (status, err) == (0, "")
    assert printed["sampler"]["alpha"] == 0.3 and len(printed["times"]) == 4
    assert json.loads(run("select", CLIP, "--json")[1]) == select(CLIP).to_dict()


def test_max_k_is_the_librarys(run):
    assert (
        json.loads(run("select", CLIP, "--max-k", 5, "--json")[1])
        == select(CLIP, max_k=5).to_dict()
    )


def test_a_folder_carries_on_past_a_bad_file_and_keeps_namesakes_apart(run, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    (tmp_path / "in/a_bad.mp4").touch()
    for name in "clip.webm", "sub/Clip.webm":
        shutil.copy(CLIP, tmp_path / "in" / name)
    status, out, err = run("select", tmp_path / "in", "-k", 2, "--json", "--out", tmp_path / "out")
    assert (status, err) == (1, f"framesift: {tmp_path}/in/a_bad.mp4: the file is empty\n")
    assert [json.loads(line)["video"] for line in out.splitlines()] == ["clip.webm", "Clip.webm"]
    assert {p.parent.name for p in tmp_path.glob("out/*/selection.json")} == {"clip", "Clip-2"}

    out = run("select", tmp_path / "in", "-k", 2, "--out", tmp_path / "out")[1]
    heading = out.splitlines()[3]
    assert heading.startswith(f"{tmp_path}/in/sub/Clip.webm: ") and heading.endswith("out/Clip-2")


def test_a_folder_without_videos_is_told_why(run, tmp_path):
    assert run("select", tmp_path) == (
        1,
        "",
        f"framesift: {tmp_path}: the folder holds no videos\n",
    )
    (tmp_path / "0001.jpg").touch()
    status, _, err = run("select", tmp_path)
    assert status == 1 and "only pictures" in err and "Video(frames, times=...)" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["select", "absent.mp4"], "absent.mp4: no such file"),
        (["select", CLIP, "-k", 0], "k must be"),
        (["select", CLIP, "--option", "sampler=1"], "sift takes no sampler"),
        (["select", CLIP, "--out", CLIP], "exists"),
        (["ask", CLIP, " "], "question must not be empty"),
    ],
)
def test_a_failure_is_one_line(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_a_value_error_of_ours_keeps_its_traceback(run, monkeypatch):
    monkeypatch.setattr("framesift.cli.selecting.table", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        run("select", CLIP, "--sampler", "uniform")


def test_a_file_name_cannot_drive_the_terminal(run):
    assert "\x1b" not in run("select", "\x1b[2Ja.mp4")[2]


@pytest.mark.parametrize(
    "command", [["ask", CLIP, "What?"], ["caption", CLIP, "--style", "detailed"]]
)
def test_an_answer_goes_to_standard_output_and_its_model_to_standard_error(run, command, tmp_path):
    save_tiny_model(tmp_path, "qwen3_vl")
    status, out, err = run(*command, "-k", 2, "--model", tmp_path, "--max-new-tokens", 5)
    assert status == 0 and out.strip()
    assert f"{tmp_path.name}: 2 frames" in err and "5 out" in err
