"""The contract that every sampler keeps."""

import dataclasses

import numpy as np
import pytest

from framesift import SAMPLERS, Selection, Video, select
from framesift.selectors import InfoShot, Needs, QueryMode, Sift, Uniform, configure
from tests.support.barcode import AWKWARD
from tests.support.clips import pan, texture
from tests.support.colours import COLOUR_EMBEDDER

VARIANTS = [
    Sift(backbone="resnet18"),
    Sift(query=""),
    Sift(backbone="siglip", query=""),
    InfoShot(backbone="hsv"),
    InfoShot(analysis_fps=2),
]


@pytest.fixture(params=[*SAMPLERS, *VARIANTS], ids=str)
def sampler(request):
    sampler = configure(request.param)
    return configure(sampler, query="red") if sampler.needs_query else sampler


def video(source, fps=24):
    times = np.arange(len(source)) / fps if isinstance(source, list) else None
    return Video(source, times=times, embedder=COLOUR_EMBEDDER)


VIDEOS = {
    "three shots": lambda: video([*pan(1, 30), *pan(2, 7), *pan(3, 20)]),
    "one frame": lambda: video(AWKWARD / "single_frame.mp4"),
    "two frames": lambda: video(pan(1, 2)),
    "still": lambda: video([texture(0)] * 40),
    "black": lambda: video([np.zeros((2, 2, 3), np.uint8)] * 20),
    "noise": lambda: video([texture(seed) for seed in range(30)]),
    "strobe": lambda: video([texture(index % 8 // 7) for index in range(60)]),
    "variable rate": lambda: video(AWKWARD / "vfr_still_gap.mp4"),
    "slide show": lambda: video([texture(seed) for seed in range(12)], fps=0.1),
}


@pytest.mark.parametrize("kind", VIDEOS)
def test_exactly_k_distinct_frames_and_the_same_each_time(sampler, kind):
    first, second = VIDEOS[kind](), VIDEOS[kind]()
    frames = len(first.timeline)
    for k in 1, 2, 7, 16, max(frames - 1, 1), frames, frames + 5:
        picks = select(first, k=k, sampler=sampler)
        assert picks.indices == sorted(set(picks.indices) & set(range(frames)))
        assert len(picks) == min(k, frames)
        assert all(type(index) is int for index in picks.indices)
        assert picks.times == first.timeline.times[picks.indices].tolist()
        assert all(picks.reasons)
        assert picks.picks == select(second, k=k, sampler=sampler).picks
        assert picks.sampler == sampler
        if sampler.name != "uniform":
            assert len(picks.curve.indices) == len(picks.curve.values)
            assert np.isfinite(picks.curve.values).all()


def test_it_describes_itself_and_is_frozen(sampler):
    assert SAMPLERS[sampler.name] is type(sampler)
    assert sampler.title and sampler.source and sampler.description.count(". ") == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(sampler, next(iter(sampler.settings), "name"), None)


def test_it_embeds_no_more_frames_than_it_says(sampler):
    clip = VIDEOS["three shots"]()
    select(clip, k=3, sampler=sampler)
    network = sampler.needs.network
    embedded = clip.feature_store(network).known.sum() if network else 0
    assert embedded <= sampler.frames_to_embed(clip, 3)


def test_it_scans_only_if_it_says_so(sampler):
    clip = VIDEOS["three shots"]()
    sampler.choose(clip, 3)
    assert clip.has_features("hsv") == sampler.needs.scan


def test_fields_named_backbone_and_query_make_a_sampler_take_them():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Own(Uniform):
        backbone: str = "siglip"
        query: str | None = None

    assert Own().needs == Needs(backbone="siglip", network="siglip")
    assert Own(backbone="hsv").needs == Needs(backbone="hsv", scan=True)
    assert [Own(query=query).query_mode for query in (None, " ", "a car")] == list(QueryMode)
    assert [Own(query=query).asked("Why?").query for query in (None, "", "a")] == [
        None,
        "Why?",
        "a",
    ]
    with pytest.raises(ValueError, match="reads text"):
        Own(backbone="hsv", query="a car")


def test_transnet_is_no_backbone():
    assert not any(sampler.accepts_backbone("transnet") for sampler in SAMPLERS.values())
    with pytest.raises(ValueError, match="not a backbone"):
        VIDEOS["two frames"]().features("transnet")


def test_options_outside_their_bounds_are_refused(sampler):
    for name, option in sampler.options().items():
        for value in option.high + 1, "1", float("nan"):
            with pytest.raises(ValueError, match=f"{name} must be"):
                sampler.with_options({name: value})
    with pytest.raises(ValueError, match="takes no colour"):
        sampler.with_options({"colour": "red"})


def test_a_saved_selection_opens_with_its_sampler(sampler, tmp_path):
    clip = VIDEOS["three shots"]()
    picks = select(clip, k=3, sampler=sampler)
    picks.save(tmp_path)
    assert Selection.load(tmp_path, video=clip) == picks
