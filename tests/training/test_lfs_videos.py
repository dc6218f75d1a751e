import json
import random

import numpy as np
import pytest
from PIL import Image

from framesift import Video
from tools import lfs_videos


@pytest.fixture(scope="module")
def clips():
    made = []
    for number in range(6):
        rng = np.random.default_rng(number)
        patterns = rng.integers(256, size=(2, 4, 6, 3), dtype=np.uint8)
        stills = [Image.fromarray(pattern).resize(lfs_videos.SIZE) for pattern in patterns]
        frames = lfs_videos.looks(stills, random.Random(number))
        made.append(lfs_videos.Clip(f"{number}.mp4", frames, f"Scene {number}."))
    return made


def test_the_parts_share_no_clip_and_only_the_comparison_has_restricted_ones(tmp_path):
    licences = {f"{n:02d}.mp4": "MIT" if n < 16 else "CC-BY-NC-4.0" for n in range(20)}
    for name in licences:
        (tmp_path / name).touch()
    rows = [{"file": name, "repository_licence": licence} for name, licence in licences.items()]
    (tmp_path / "clips.json").write_text(json.dumps(rows))
    parts = lfs_videos.split_clips(tmp_path, tmp_path / "clips.json")
    assert all(parts.values())
    assert [path.name for path in parts.pop("comparison")] == ["16.mp4"]
    assert sorted(path.name for part in parts.values() for path in part) == list(licences)[:16]


def test_a_video_lasts_a_minute_and_its_files_say_what_it_shows(clips, tmp_path):
    rng = random.Random(0)
    lfs_videos.write_video(tmp_path / "a.mp4", lfs_videos.draw_stretches(clips, rng), rng)
    video = Video(tmp_path / "a.mp4")
    shown = json.loads((tmp_path / "a.json").read_text())
    assert video.timeline.duration == len(shown) >= 60

    by_name = {clip.name: clip for clip in clips}
    scenes = dict.fromkeys(second["clip"] for second in shown if second["look"] == "clear")
    sentences = [by_name[name].sentence for name in scenes]
    assert (tmp_path / "a.txt").read_text() == " ".join(sentences) + "\n"
    for image, second in zip(video.images(range(len(shown))), shown, strict=True):
        sources = by_name[second["clip"]].frames[second["look"]]
        assert min(np.abs(np.array(image, int) - source).mean() for source in sources) < 3
