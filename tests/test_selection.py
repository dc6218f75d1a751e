import base64
import csv
import io
import json
import pickle
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from framesift import Selection, Video, export, select
from framesift.budget import Budget
from framesift.errors import InputError
from framesift.selectors import InfoShot
from tests.support.barcode import AWKWARD, EXPECTED, read_number
from tests.support.paths import STORED

CLIP = AWKWARD / "h264_open_gop.mp4"  # 90 frames, 3.6 s


@pytest.mark.parametrize(
    ("budget", "seconds", "frames"),
    [(Budget(), 9, 16), (Budget(k=3), 9, 3), (Budget(fps=0.5), 9, 5), (Budget(fps=0.1), 30, 3)],
)
def test_budgets(budget, seconds, frames):
    assert budget.frames_for(seconds) == frames


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"k": True}, "k must be"),
        ({"fps": 0}, "fps must be"),
        ({"fps": float("nan")}, "fps must be"),
        ({"k": 4, "fps": 1}, "not both"),
        ({"sampler": "best"}, "one of sift, infoshot"),
        ({"sampler": "uniform", "backbone": "hsv"}, "uniform takes no backbone"),
        ({"sampler": "infoshot", "query": "a car"}, "infoshot takes no query"),
    ],
)
def test_bad_arguments_are_refused_before_the_file_is_read(arguments, message):
    with pytest.raises(ValueError, match=message):
        select("absent.mp4", **arguments)


def test_uniform_takes_the_centres_of_spans_of_time_not_of_frames():
    assert select(CLIP, k=3, sampler="uniform").times == pytest.approx([0.6, 1.8, 3.0])
    assert select(AWKWARD / "vfr_still_gap.mp4", k=1, sampler="uniform").indices == [19]


def test_a_video_is_scanned_once(monkeypatch):
    video = Video(CLIP)
    select(video, k=4)
    monkeypatch.setattr(video.source, "frames", None)
    for sampler in "sift", "uniform", InfoShot(backbone="hsv"):
        assert len(select(video, k=7, sampler=sampler)) == 7


@pytest.mark.parametrize("close_ups", [False, True])
def test_messages_hold_the_picked_frames(close_ups):
    picks = select(CLIP, k=3)
    order = sorted(picks.picks, key=lambda pick: close_ups and pick.event is not None)
    [local] = picks.to_messages("Why?", close_ups=close_ups)
    [remote] = picks.to_messages("Why?", close_ups=close_ups, style="openai")
    urls = [part["image_url"]["url"] for part in remote["content"] if "image_url" in part]
    sent = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    for images in sent, [part["image"] for part in local["content"] if "image" in part]:
        assert [read_number(image) for image in images] == [pick.index for pick in order]


@pytest.mark.parametrize("sampler", ["sift", "uniform", InfoShot(backbone="hsv", alpha=0.3)])
def test_a_saved_selection_opens_whole(sampler, tmp_path):
    picks = select(CLIP, k=5, sampler=sampler)
    record = json.loads(picks.save(tmp_path / "out").read_text())
    images = [Image.open(tmp_path / "out" / name) for name in record["images"]]
    assert [read_number(image) for image in images] == picks.indices
    assert Selection.load(tmp_path / "out", video=picks.video) == picks


def test_a_selection_stored_in_format_1_opens():
    picks = Selection.load(STORED / "selection-1", video=CLIP)
    [event] = [pick for pick in picks.picks if pick.event]
    assert event.index in EXPECTED[CLIP.name]["flash"] and event.reason == "brief event"
    assert (len(picks), picks.sampler.name, len(picks.curve.values)) == (3, "sift", 90)


def test_a_selection_is_not_opened_on_another_video():
    with pytest.raises(ValueError, match="with 90 frames"):
        Selection.load(STORED / "selection-1", video=AWKWARD / "mjpeg.avi")


@pytest.mark.parametrize("content", [None, b"", b'{"version": 1', b"\xff\xfe\xfd", b"[]", b"null"])
def test_a_missing_or_unreadable_record_is_the_users_mistake(content, tmp_path):
    if content is not None:
        (tmp_path / "selection.json").write_bytes(content)
    with pytest.raises(InputError, match=r"selection\.json"):
        Selection.load(tmp_path, video=CLIP)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format version 3"),
        ({"sampler": {}}, "has no 'name'"),
        ({"sampler": {"name": "best"}}, "sampler must be one of"),
        ({"indices": [11, 36]}, "differ in number"),
        ({"indices": [11, 36, 90]}, "90 is not one of its frames"),
        ({"events": [{"box": []}, None, None]}, "has no 'start_seconds'"),
        ({"curve": "flat"}, "not a saved selection"),
    ],
)
def test_a_record_with_a_wrong_part_is_the_users_mistake(change, message, tmp_path):
    record = json.loads((STORED / "selection-1" / "selection.json").read_bytes())
    (tmp_path / "selection.json").write_text(json.dumps(record | change))
    with pytest.raises(InputError, match=rf"selection\.json.*{message}"):
        Selection.load(tmp_path, video=CLIP)


def test_a_pickled_selection_gives_the_same_images_in_another_process():
    picks = select(CLIP, k=4, sampler="sift")
    program = """
import pickle, sys
picks = pickle.load(sys.stdin.buffer)
pickle.dump((picks.picks, picks.times, picks.images()), sys.stdout.buffer)
"""
    reply = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(picks))
    assert pickle.loads(reply) == (picks.picks, picks.times, picks.images())


def test_saving_again_replaces_the_selection_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    select(CLIP, k=9).save(tmp_path)
    record = json.loads(select(CLIP, k=2).save(tmp_path).read_text())
    assert {p.name for p in tmp_path.iterdir()} == {
        *record["images"],
        "selection.json",
        "notes.txt",
    }


def test_a_failed_save_leaves_the_earlier_selection(tmp_path):
    picks = select(shutil.copy(CLIP, tmp_path / "clip.mp4"), k=4)
    select(CLIP, k=2).save(tmp_path / "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    (tmp_path / "clip.mp4").unlink()
    with pytest.raises(Exception, match="changed or gone"):
        picks.save(tmp_path / "out")
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_csv_text_is_never_a_formula():
    rows = csv.DictReader(io.StringIO(export.to_csv([{"name": "=1+1", "x": -2, "y": "a,\nb"}])))
    assert list(rows) == [{"name": "'=1+1", "x": "-2", "y": "a,\nb"}]


def test_samplers_without_a_network_import_neither_torch_nor_gradio():
    program = f"""
import sys
from framesift.cli import main
for options in [], ["--sampler", "uniform"], ["--sampler", "infoshot", "--backbone", "hsv"]:
    assert main(["select", {str(CLIP)!r}, *options]) == 0
assert not {{"torch", "gradio", "transformers", "matplotlib"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
