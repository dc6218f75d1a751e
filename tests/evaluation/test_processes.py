import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from framesift.cli import evaluating, main, selecting
from framesift.evaluation import Run
from framesift.runs import processes
from tests.support.paths import ROOT
from tests.support.scripted_models import CHOICE, NAMES, Scripted, untimed, witness, write_data


def launch(commands, **environment):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = str(unused.getsockname()[1])
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--main_process_port", port]
    team = ["--multi_gpu", "--num_processes", "2", "-m", "tests.evaluation.worker"]
    return subprocess.run(
        [*launcher, *team, json.dumps(commands)],
        cwd=ROOT,
        env=os.environ | environment | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )


def files_in(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_two_processes_survive_a_kill_and_give_the_result_of_one(tmp_path, monkeypatch, capsys):
    (videos := tmp_path / "videos").mkdir()
    data = write_data(videos, questions=[CHOICE])
    shutil.copy(videos / NAMES[0], videos / "again.webm")
    data.write_text(data.read_text() + json.dumps({"video": "again.webm", **CHOICE}))

    def commands(out):
        return [
            ["evaluate", str(data), "-k", "2", "--model", "m", "--out", f"{out}/run"],
            ["select", str(videos), "-k", "2", "--json", "--out", f"{out}/picks"],
        ]

    monkeypatch.setattr(evaluating, "load_model", lambda name: Scripted(witness))
    one, two = tmp_path / "one", tmp_path / "two"
    assert [main(command) for command in commands(one)] == [0, 0]

    assert launch(commands(two), DIE="1", LAUNCH="killed").returncode != 0
    assert 1 <= len(Run.open(two / "run").records()) < 4
    resumed = launch(commands(two), LAUNCH="resumed")
    assert resumed.returncode == 0, resumed.stderr

    lines = (two / "run/results.jsonl").read_text().splitlines()
    mark = r" \(process (\d), (\w+)\)"
    ranks, launches = zip(*(re.search(mark, line).groups() for line in lines), strict=True)
    assert ranks == ("0", "1", "0", "1") and launches[1::2] == ("killed", "resumed")
    merged = [json.loads(re.sub(mark, "", line)) for line in lines]
    assert untimed(merged) == untimed(Run.open(one / "run").records().values())
    assert files_in(two / "run").keys() == files_in(one / "run").keys()
    assert files_in(two / "picks") == files_in(one / "picks")

    def results(text):
        return [line for line in text.splitlines() if line[:1] in "|{" and "Seconds" not in line]

    assert results(resumed.stdout) == results(capsys.readouterr().out)


def test_a_refusal_in_the_main_process_stops_them_all(tmp_path):
    (tmp_path / "summary.md").write_text("Mine")
    refused = launch([["evaluate", str(write_data(tmp_path)), "--out", str(tmp_path)]])
    assert refused.returncode != 0 and "summary.md was not written by this run" in refused.stderr
    assert not list(tmp_path.glob("results*")) and (tmp_path / "summary.md").read_text() == "Mine"


def test_select_resumes_but_not_under_other_settings(tmp_path, monkeypatch, capsys):
    write_data(tmp_path)
    picked, select = [], selecting.select

    def select_until_interrupted(path, **options):
        picked.append(path.name)
        if len(picked) == 3:
            raise KeyboardInterrupt
        return select(path, **options)

    monkeypatch.setattr(selecting, "select", select_until_interrupted)
    monkeypatch.setattr("framesift.runs.jobs.usable_cores", lambda: 1)  # so one video is the third
    command = ["select", str(tmp_path), "--json", "--out", str(tmp_path / "out"), "-k"]
    assert main([*command, "2", "--sampler", "bolt"]) == 1  # a false start binds nothing
    assert main([*command, "2"]) == 130
    assert main([*command, "3"]) == 1 and "other budgets" in capsys.readouterr().err
    assert main([*command, "2"]) == 0 and picked[3:] == ["hevc.mp4", "vp9.webm"]
    printed = [json.loads(line)["video"] for line in capsys.readouterr().out.splitlines()]
    assert printed == sorted(NAMES) and main([*command, "3"]) == 0


@pytest.mark.parametrize(("visible", "rank", "kept"), [("", 1, "1"), ("4,7", 1, "7"), ("", 2, "0")])
def test_each_process_keeps_one_gpu(visible, rank, kept, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    processes._keep_one_gpu(rank)
    assert os.environ["CUDA_VISIBLE_DEVICES"] == kept


def test_one_process_needs_no_torch(tmp_path):
    code = (
        "import sys; from framesift.cli import main; "
        "assert not main(['evaluate', '.', '-k', '2', '--limit', '1', '--out', 'run']); "
        "assert not main(['select', '.', '--sampler', 'uniform']); "
        "assert 'torch' not in sys.modules"
    )
    write_data(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment).returncode == 0
    )
