"""No command destroys a file that it did not write, or reports one that is stale or gone."""

import json
import shutil
from pathlib import Path

import pytest

from framesift import select
from framesift.cli import batch, evaluating, main, selecting
from framesift.evaluation import Run
from tests.support.barcode import AWKWARD
from tests.support.paths import STORED
from tests.support.scripted_models import CHOICE, Scripted, write_data

QUICK = "-k", 2, "--sampler", "uniform"  # frames 22 and 67


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos").mkdir()
    return write_data(tmp_path / "videos", questions=[CHOICE]).parent


@pytest.fixture
def run(videos, out):
    def run(command, *options):
        return main([str(each) for each in (command, videos, "--out", out, *QUICK, *options)])

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def swap_keeping_size(video):
    """Pad two videos to one size, and return a call that puts the second in the first's place."""
    first, second = ((AWKWARD / name).read_bytes() for name in ("av1.mp4", "vfr_still_gap.mp4"))
    size = max(len(first), len(second))
    video.write_bytes(first.ljust(size, b"\0"))
    return lambda: video.write_bytes(second.ljust(size, b"\0"))


def interrupt_select_at_the_third_video(run, monkeypatch):
    def select_two(path, **options):
        if path.name == "vp9.webm":
            raise KeyboardInterrupt
        return select(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(selecting, "select", select_two)
        assert run("select") == 130


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("summary.md", "My notes"),
        ("recall.png", "My plot"),
        ("run.json", "My run"),
        ("run.json", '{"version": 1, "loss": 0.3}'),
        ("run.json", '{"version": 2}'),
        ("run.json", "[]"),
    ],
)
def test_evaluate_refuses_to_replace_a_strangers_file(name, text, run, out, capsys):
    (out / name).write_text(text)
    assert run("evaluate") == 1 and f"{out / name} " in capsys.readouterr().err
    assert contents(out) == {out / name: text.encode()}


def test_evaluate_replaces_its_own_summary_until_that_is_edited(run, out, capsys):
    assert run("evaluate", "--limit", 1) == run("evaluate") == 0
    assert "3 of 3 videos" in (out / "summary.md").read_text()
    (out / "summary.md").write_text("With my notes")
    assert run("evaluate") == 1 and "has been edited" in capsys.readouterr().err
    assert (out / "summary.md").read_text() == "With my notes"


def test_evaluate_leaves_a_backup_of_its_results(run, out):
    assert run("evaluate", "--limit", 1) == 0
    backup = shutil.copy(out / "results.jsonl", out / "results.1-backup.jsonl")
    assert run("evaluate") == 0 and backup.exists()


def test_a_second_evaluation_is_refused_while_the_first_has_no_result_yet(
    run, out, monkeypatch, capsys
):
    statuses = []

    def start_another(request):
        if not statuses:
            statuses.append(run("evaluate", "--model", "second"))
        return "B"

    models = {
        "first": Scripted(start_another, "first"),
        "second": Scripted(lambda _: "A", "second"),
    }
    monkeypatch.setattr(evaluating, "load_model", models.get)
    assert run("evaluate", "--model", "first") == 0
    assert statuses == [1] and "another framesift command" in capsys.readouterr().err
    assert Run.open(out).plan["model"] == "first" and not models["second"].requests


def test_evaluate_scores_a_changed_video_of_the_same_size_again(run, videos, out):
    def first_record():
        assert run("evaluate") == 0
        return next(iter(Run.open(out).records().values()))

    (videos / "data.jsonl").write_text('{"video": "av1.mp4", "events": [[0, 1]]}')
    swap = swap_keeping_size(videos / "av1.mp4")
    before = first_record()["selections"][0]["indices"]
    swap()
    now = select(videos / "av1.mp4", k=2, sampler="uniform").indices
    assert first_record()["selections"][0]["indices"] == now != before


def test_a_run_of_format_1_is_continued_with_its_records_kept(run, out):
    shutil.copytree(STORED / "run-1", out, dirs_exist_ok=True)
    stored = json.loads((out / "run.json").read_text())
    del stored["samplers"]["sift"]
    stored |= {"weights": {}, "budgets": {"K=2": {"k": 2, "fps": None}}}
    (out / "run.json").write_text(json.dumps(stored))
    (out / "summary.md").write_text("As format 1 wrote it")
    earlier = Run.open(out).records()
    assert run("evaluate") == 0
    assert earlier.items() <= Run.open(out).records().items()


def test_select_leaves_a_strangers_frame_and_carries_on(run, out, capsys):
    (out / "av1").mkdir()
    (out / "av1/frame_0000067.jpg").write_text("Mine")
    assert run("select") == 1 and "frame_0000067.jpg is no part of" in capsys.readouterr().err
    assert contents(out / "av1") == {out / "av1/frame_0000067.jpg": b"Mine"}
    assert (out / "hevc/selection.json").exists()


def test_select_leaves_a_strangers_selection_json(run, out):
    (out / "av1").mkdir()
    (out / "av1/selection.json").write_text('{"indices": [1]}')
    (out / "av1/frame_0000001.jpg").write_text("Mine")
    before = contents(out / "av1")
    assert run("select") == 1 and contents(out / "av1") == before


def test_select_finishes_a_save_that_was_killed_before_its_record(run, out):
    assert run("select") == 0
    whole = contents(out)
    (out / "av1/selection.json").unlink()
    assert run("select") == 0 and contents(out) == whole


def test_select_leaves_a_strangers_unfinished_folder(run, out):
    (out / ".unfinished").mkdir()
    (out / ".unfinished/draft.txt").write_text("Mine")
    assert run("select") == 0
    assert contents(out / ".unfinished") == {out / ".unfinished/draft.txt": b"Mine"}


def test_a_second_select_is_refused_while_the_first_runs(run, out, monkeypatch, capsys):
    statuses = []

    def start_another(path, **options):
        monkeypatch.undo()
        statuses.append(run("select"))
        return select(path, **options)

    monkeypatch.setattr(selecting, "select", start_another)
    assert run("select") == 0
    assert statuses == [1] and "another framesift command" in capsys.readouterr().err
    assert sorted(path.name for path in out.iterdir()) == ["av1", "hevc", "vp9"]


def test_a_resumed_select_makes_deleted_outputs_again(run, out, monkeypatch):
    interrupt_select_at_the_third_video(run, monkeypatch)
    saved = contents(out / "av1") | contents(out / "hevc")
    shutil.rmtree(out / "av1")
    (out / "hevc/frame_0000022.jpg").unlink()
    assert run("select") == 0 and contents(out / "av1") | contents(out / "hevc") == saved


def test_a_resumed_select_notices_a_video_with_the_same_size_and_time(
    run, videos, out, monkeypatch
):
    swap = swap_keeping_size(videos / "av1.mp4")
    original = shutil.copy2(videos / "av1.mp4", videos.parent)
    interrupt_select_at_the_third_video(run, monkeypatch)
    swap()
    shutil.copystat(original, videos / "av1.mp4")
    assert run("select") == 0
    saved = json.loads((out / "av1/selection.json").read_text())
    assert saved["indices"] == select(videos / "av1.mp4", k=2, sampler="uniform").indices


def test_select_is_not_resumed_by_another_revision(run, monkeypatch, capsys):
    interrupt_select_at_the_third_video(run, monkeypatch)
    monkeypatch.setattr("framesift.selectors.Uniform.revision", 99)
    assert run("select") == 1 and "uniform's revision 1" in capsys.readouterr().err


def test_folders_stay_apart_on_a_disk_that_ignores_how_accents_are_encoded():
    videos = [Path("caf\u00e9.mp4"), Path("cafe\u0301.mp4")]
    assert batch.folder_names(videos, reserved=[]) == ["caf\u00e9", "cafe\u0301-2"]
