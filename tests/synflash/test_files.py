"""SynFlash loses no file of the user's, and reports no video that is not there."""

import json
import shutil

import pytest
from PIL import Image

from framesift.errors import InputError
from framesift.files import ASSETS
from framesift.runs import locked
from framesift.synflash import Library, build_benchmark, hide
from framesift.synflash.planned import steady_timeline
from framesift.video import write_h264
from tests.support.clips import pan

CAT = ASSETS / "pictures" / "cat.jpg"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    clips = tmp_path_factory.mktemp("clips")
    for seed in range(3):
        write_h264(clips / f"{seed}.mp4", pan(seed, 6), steady_timeline(6, 24), size=(160, 120))
    return Library.from_folders(clips, CAT.parent)


@pytest.fixture
def build(library, tmp_path):
    return lambda count: list(
        build_benchmark(library, tmp_path, {"single_frame": count}, questions=False)
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("given", ["path", "link", "opened"])
def test_hiding_never_overwrites_the_picture(given, library, tmp_path):
    out = shutil.copy(CAT, tmp_path)
    (tmp_path / "link.jpg").symlink_to(out)
    with Image.open(out) as opened, pytest.raises(InputError, match="the picture itself"):
        picture = {"path": out, "link": tmp_path / "link.jpg", "opened": opened}[given]
        hide(library.clips[0], picture=picture, out=out, at_seconds=0)
    assert (tmp_path / CAT.name).read_bytes() == CAT.read_bytes()


def test_a_data_file_without_a_last_newline_gains_whole_rows(build, tmp_path):
    build(1)
    data = tmp_path / "data.jsonl"
    data.write_text(data.read_text().rstrip())
    build(2)
    videos = [json.loads(line)["video"] for line in data.read_text().splitlines()]
    assert videos == ["single_frame_0000.mp4", "single_frame_0001.mp4"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("single_frame_0000.mp4", b"a holiday"),
        ("data.jsonl", b'{"video": "mine.mp4", "events": [[1, 2]]}\n'),
        ("data.jsonl", b"notes \xff"),
    ],
)
def test_a_strangers_file_is_refused_and_left_alone(name, content, build, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        build(1)
    assert contents(tmp_path) == {name: content}


def test_a_video_that_was_replaced_is_neither_reported_nor_overwritten(build, tmp_path):
    build(1)
    (tmp_path / "single_frame_0000.mp4").write_bytes(b"a holiday")
    with pytest.raises(InputError, match="not this benchmark's video"):
        build(1)
    assert (tmp_path / "single_frame_0000.mp4").read_bytes() == b"a holiday"


@pytest.mark.parametrize("keeps_journal", [True, False])
@pytest.mark.parametrize("deleted", ["single_frame_0000.mp4", "data.jsonl"])
def test_a_rerun_makes_what_was_deleted_and_nothing_else(deleted, keeps_journal, build, tmp_path):
    build(2)
    before = contents(tmp_path)
    kept = tmp_path / "single_frame_0001.mp4"
    written_at = kept.stat().st_mtime_ns
    (tmp_path / deleted).unlink()
    if not keeps_journal:
        shutil.rmtree(tmp_path / ".synflash", ignore_errors=True)
    assert len(build(2)) == 2
    assert contents(tmp_path) == before
    assert kept.stat().st_mtime_ns == written_at


def test_two_commands_cannot_share_a_folder(build, tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="another framesift command"):
        build(1)
