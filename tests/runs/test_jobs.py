import random
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from framesift.cores import using_cores
from framesift.errors import InputError
from framesift.runs import Run, VideoJob, complete, locked
from framesift.runs.jobs import _share_of
from framesift.runs.processes import ProcessGroup

PLAN = {"revisions": {"copy": 1}}


@pytest.mark.parametrize("seed", range(5))
def test_a_rerun_does_exactly_the_jobs_whose_files_have_changed(seed, tmp_path):
    rng = random.Random(seed)
    sources = [tmp_path / f"{number}.in" for number in range(6)]
    worked = []

    def copy(source):
        worked.append(source)
        source.with_suffix(".out").write_text(source.read_text())
        return {"text": source.read_text(), "copy": source.with_suffix(".out").name}

    jobs = [
        VideoJob(
            facts=source.name,
            inputs=(source,),
            work=partial(copy, source),
            outputs=lambda record: [tmp_path / record["copy"]],
        )
        for source in sources
    ]
    for source in sources:
        source.write_text("0")
    complete(jobs, Run.start(tmp_path / "run", PLAN))
    for step in range(1, 10):
        worked.clear()
        changed, deleted, spoilt = rng.sample(sources, 3)
        changed.write_text(str(step))
        deleted.with_suffix(".out").unlink()
        spoilt.with_suffix(".out").write_text("x")
        records = complete(jobs, Run.start(tmp_path / "run", PLAN))
        assert worked == sorted([changed, deleted, spoilt])
        for source, record in zip(sources, records, strict=True):
            assert record["text"] == source.read_text() == source.with_suffix(".out").read_text()


@pytest.mark.parametrize(
    ("videos", "places"), [("aabc", [[0, 1, 3], [2]]), ("----", [[0, 2], [1, 3]])]
)
def test_jobs_are_dealt_by_video_or_else_one_by_one(videos, places):
    jobs = [VideoJob(facts=0, work=dict, inputs=(Path(v),) if v != "-" else ()) for v in videos]
    assert [list(_share_of(jobs, ProcessGroup(rank, 2))) for rank in (0, 1)] == places


def test_a_lock_ends_with_its_process_and_leaves_no_file(tmp_path):
    program = (
        "import sys, pathlib; from framesift.runs import locked\n"
        "with locked(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], cwd=root, **pipes) as holder:
        holder.stdout.readline()
        for _ in range(2):  # a refusal must not free it
            with pytest.raises(InputError, match="another framesift command"), locked(tmp_path):
                pass
        holder.send_signal(signal.SIGKILL)
    with locked(tmp_path):
        pass
    assert not list(tmp_path.iterdir())


def test_short_videos_go_side_by_side_and_the_others_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("framesift.runs.jobs.LARGEST_SHORT_VIDEO_BYTES", 5)
    names = ["a", "b", "timed", "c", "very long", "d", "e", "f"]
    all_three = threading.Barrier(3, timeout=30)
    at_work = set()

    def work(name):
        at_work.add(name)
        if len(name) == 1:
            all_three.wait()
        else:
            assert at_work == {name}
        at_work.remove(name)
        return {"name": name}

    jobs = []
    for name in names:
        (tmp_path / name).write_text(name)
        options = {"may_share_cores": True, "is_timed": name == "timed"}
        inputs = (tmp_path / name,)
        jobs.append(VideoJob(facts=name, work=partial(work, name), inputs=inputs, **options))
    shown = []
    run = Run.start(tmp_path / "run", PLAN)
    with using_cores(3):
        records = complete(jobs, run, lambda record, _: shown.append(record["name"]))
    assert [record["name"] for record in records] == names
    assert shown == ["timed", "a", "b", "c", "very long", "d", "e", "f"]
    assert list(run.records().values()) == records
