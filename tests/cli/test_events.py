"""`framesift events`, and the false alarms that `evaluate` counts."""

import csv
import json
import re
import shutil
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from framesift import find_events
from framesift.cli import events, main
from tests.support.clips import pan, texture
from tests.support.paths import STORED

INSET = texture(9, (50, 40), grain=10)


def write(path, frames):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", Fraction(24), {"preset": "ultrafast", "crf": "12"})
        stream.width, stream.height = 160, 120
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        container.mux(stream.encode())


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Five seconds each: one plain, one with an inset at 1 s, and one with a flash at 3 s too."""
    folder = tmp_path_factory.mktemp("videos")
    frames = pan(1, 120)
    write(folder / "plain.mp4", frames)
    for frame in frames[24:28]:
        frame[40:80, 60:110] = INSET
    write(folder / "=1+1 café.mp4", frames)
    frames[72:75] = [texture(5)] * 3
    write(folder / "events.csv.mp4", frames)
    return folder


@pytest.fixture(autouse=True)
def videos(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "videos"))


def screen(*options):
    return main(["events", ".", "--out", "../out", *options])


def rows(path="../out/events.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_is_the_librarys_list(capsys):
    assert main(["events", "events.csv.mp4", "--json", "--min-score=0.1", "--start=2"]) == 0
    found = find_events("events.csv.mp4", min_score=0.1, start_seconds=2)
    printed = json.loads(capsys.readouterr().out)["events"]
    assert printed == [asdict(event) | {"box": [*event.box]} for event in found]
    assert printed[0]["start_seconds"] == 3


def test_one_csv_ranks_the_folder_and_names_each_picture(capsys):
    Path("bad.mp4").touch()
    assert screen() == 1
    printed, complaints = capsys.readouterr()
    assert "plain.mp4: no events" in printed and "bad.mp4: the file is empty" in complaints
    table = rows()
    assert sorted(row["video"] for row in table) == ["'=1+1 café.mp4", *["events.csv.mp4"] * 2]
    scores = [float(row["score"]) for row in table]
    assert scores == sorted(scores, reverse=True)

    [flash] = [row for row in table if not row["close_up"]]
    assert float(flash["start_seconds"]) == 3 and Path("../out", flash["image"]).exists()
    inset = next(row for row in table if row["close_up"].startswith("events.csv-2/"))
    close_up = np.array(Image.open(Path("../out", inset["close_up"])).resize((16, 12)), float)
    frame = Image.open(Path("../out", inset["image"]))
    around = np.array(frame.resize((16, 12), box=(54, 37, 116, 83)), float)
    assert np.abs(close_up - around).mean() < np.abs(close_up - frame.resize((16, 12))).mean()


def test_a_rerun_reads_only_what_is_new_or_has_lost_a_picture(monkeypatch):
    assert screen() == 0
    before = rows()
    read = []
    monkeypatch.setattr(
        events, "find_events", lambda v, **o: read.append(v.name) or find_events(v, **o)
    )
    shutil.copy("plain.mp4", "new.mp4")
    next(Path("../out/events.csv-2").glob("*.jpg")).unlink()
    assert screen() == 0 and sorted(read) == ["events.csv.mp4", "new.mp4"] and rows() == before


def test_another_threshold_replaces_the_pictures_and_no_edited_table(capsys):
    assert screen() == screen("--min-score=1") == 0
    assert not list(Path("../out").rglob("*.jpg"))
    assert Path("../out/events.csv").read_text("utf-8-sig").startswith("score,video,")
    Path("../out/events.csv").write_text("With my notes")
    assert screen() == 1 and "has been edited" in capsys.readouterr().err
    assert Path("../out/events.csv").read_text() == "With my notes"


def test_a_bad_threshold_is_refused_before_anything_is_written(capsys):
    assert screen("--min-score=2") == 1 and "min_score must be" in capsys.readouterr().err
    assert not Path("../out").exists()


def test_files_stored_in_format_1_are_still_todays_and_are_replaced():
    shutil.copytree(STORED / "events-1", "../out")
    stored = rows()
    record = json.loads(Path("../out/inset/events.json").read_text())
    shutil.copy("=1+1 café.mp4", "inset.mp4")
    assert main(["events", "inset.mp4", "--out", "../out", "--min-score=0.4"]) == 0
    assert [list(row) for row in rows()] == [list(row) for row in stored]
    assert json.loads(Path("../out/inset/events.json").read_text()).keys() == record.keys()


def test_evaluate_reports_false_alarms_a_minute(capsys):
    lines = [
        {"video": "events.csv.mp4", "group": "hidden", "events": [[1, 1.1], [4.5, 4.6]]},
        {"video": "plain.mp4", "group": "untouched"},
        {"video": "=1+1 café.mp4", "question": "What?", "answer": "A cat"},  # nothing is known
    ]
    Path("data.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert main(["evaluate", "data.jsonl", "-k2", "--out=../run"]) == 0
    printed = capsys.readouterr().out
    cells = dict(re.findall(r"\| False alarms a minute(.*?) +\| (\S+)", printed))
    assert cells == {": hidden": "12.00", ": untouched": "0.00", "": "6.00"}
    assert re.search(r"Events found, at any budget +\| 50.0", printed)
