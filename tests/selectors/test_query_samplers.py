import numpy as np
import pytest
from PIL import ImageColor

from framesift import Video, select
from framesift.backbones import Embedder, normalize
from framesift.selectors import AKS, Sift
from framesift.selectors.dpp import greedy_dpp
from framesift.selectors.scores import candidate_frames, inverse_cdf_sample, rescale
from framesift.video import Timeline
from tests.support.clips import pan, texture
from tests.support.colours import COLOUR_EMBEDDER, embed_colours, scenes, tinted

COLOURS = "red", "lime", "blue", "black"
each_sampler = pytest.mark.parametrize("sampler", ["bolt", "aks", "dpp", "sift"])


@pytest.mark.parametrize("sampler", ["bolt", "aks"])
def test_the_scene_that_a_query_names_gets_twice_its_share(sampler):
    video = scenes(*COLOURS)
    for number, colour in enumerate(COLOURS[:3]):
        picks = select(video, k=8, sampler=sampler, query=colour)
        assert sum(index // 40 == number for index in picks.indices) >= 4


@pytest.mark.parametrize("sampler", ["dpp", "sift"])
def test_the_scene_that_a_query_names_comes_first_and_is_not_repeated(sampler):
    video = scenes(*COLOURS)
    for number, colour in enumerate(COLOURS[:3]):
        [first] = select(video, k=1, sampler=sampler, query=colour).picks
        assert (first.index // 40, first.reason[:8]) == (number, "ranks 1 ")
        picks = select(video, k=4, sampler=sampler, query=colour)
        assert 1 <= sum(index // 40 == number for index in picks.indices) < 4


def test_a_query_finds_one_brief_visitor_of_many_by_embedding_few_frames():
    frames = [texture(0, (64, 48)) // 4 + 90] * 2400
    visits = dict(
        zip(range(130, 2400, 400), ["blue", "lime", "aqua", "navy", "red", "teal"], strict=True)
    )
    for start, colour in visits.items():
        for step in range(12):
            frames[start + step] = frames[0].copy()
            frames[start + step][10:40, 4 + 4 * step : 16 + 4 * step] = ImageColor.getrgb(colour)
    video = Video(frames, times=np.arange(2400) / 4, embedder=COLOUR_EMBEDDER)
    picks = select(video, k=2, query="red")
    assert any(1730 <= pick.index < 1742 and pick.event for pick in picks.picks)
    assert video.feature_store("siglip").known.sum() <= 600 / 5


@pytest.mark.parametrize("budget", [{"k": 4}, {"max_k": 4}])
def test_a_query_draws_no_repeat_while_an_event_goes_unseen(budget):
    frames = tinted([texture(0)] * 100, "red")
    for start in 20, 50, 80:
        frames[start : start + 2] = tinted([texture(start)] * 2, "blue")
    video = Video(frames, times=np.arange(100) / 24, embedder=COLOUR_EMBEDDER)
    picks = select(video, query="red", **budget)
    assert [pick.index // 2 for pick in picks.picks if pick.event] == [10, 25, 40]


@pytest.mark.parametrize("seed", range(8))
def test_each_dpp_pick_most_raises_the_determinant(seed):
    random = np.random.default_rng(seed)
    features, relevance = normalize(random.normal(size=(12, 6))), random.random(12)
    weights = rescale(relevance)
    kernel = np.outer(weights, weights) * (features @ features.T)
    expected = []
    for _ in range(6):
        free = [place for place in range(12) if place not in expected]
        expected.append(
            max(free, key=lambda p: np.linalg.det(kernel[np.ix_(*[[*expected, p]] * 2)]))
        )
    by_weight = [place for place in np.argsort(-weights) if place not in expected]
    assert greedy_dpp(features, relevance, 9) == expected + by_weight[:3]


@each_sampler
def test_a_second_question_embeds_no_frame_and_the_same_one_nothing(sampler):
    calls = []
    embedder = Embedder(lambda *given: calls.append(given[1]) or embed_colours(*given), 2**24)
    video = scenes(*COLOURS, embedder=embedder)
    select(video, k=4, sampler=sampler, query="red")
    calls.clear()
    for k in 4, 3:
        select(video, k=k, sampler=sampler, query="blue")
    assert calls == [["blue"]]


@each_sampler
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"query": " "}, "needs a query"),
        ({"query": 3}, "query must be text"),
        ({"query": "red", "backbone": "resnet50"}, "resnet50"),
        ({"query": "red", "backbone": "hsv"}, "hsv"),
    ],
)
def test_a_query_that_cannot_be_used_is_refused(sampler, options, words):
    with pytest.raises(ValueError, match=words):
        select(scenes("red"), sampler=sampler, **options)


def test_sift_keeps_its_events_and_its_gaps_whatever_the_query():
    frames = [p for seed, colour in enumerate(COLOURS) for p in tinted(pan(seed, 60), colour)]
    frames[200:202] = [texture(9)] * 2
    video = Video(frames, times=np.arange(240) / 24, embedder=COLOUR_EMBEDDER)
    for k in 4, 8, 12:
        plain, asked = (select(video, k=k, sampler=Sift(query=query)) for query in (None, "red"))
        events = [[pick for pick in picks.picks if pick.event] for picks in (plain, asked)]
        assert events[0] == events[1] != []
        assert asked.longest_gap_seconds <= 3 * video.timeline.duration / k


@pytest.mark.parametrize(("seconds", "k", "expected"), [(60, 8, 60), (5, 8, 16), (5, 100, 120)])
def test_candidates_come_once_a_second_or_twice_the_budget(seconds, k, expected):
    timeline = Timeline(np.arange(24 * seconds) / 24, seconds)
    assert len(candidate_frames(timeline, k)) == expected


@pytest.mark.parametrize(
    ("weights", "count", "expected"),
    [
        ([0, 0, 0, 0, 0, 0], 2, [1, 4]),  # flat scores give even picks
        ([1, 1, 1, 1, 1], 1, [2]),  # the released code takes the last frame
        ([0, 0, 0, 9, 0, 0], 3, [2, 3, 4]),  # the released code takes one frame three times
        ([9, 0, 0, 0, 0, 9], 2, [0, 5]),
    ],
)
def test_spread(weights, count, expected):
    assert sorted(inverse_cdf_sample(np.array(weights, float), count)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_any_budget_is_spent_whole_on_any_scores(seed):
    rng = np.random.default_rng(seed)
    scores = rescale(rng.random(rng.integers(1, 80)) ** rng.choice([0, 1, 30]))
    for k in range(1, len(scores) + 1):
        peaks = [place for place, _ in AKS(threshold=rng.random()).peaks(scores, k)]
        for places in peaks, inverse_cdf_sample(scores**3, k):
            assert len(places) == len(set(places) & set(range(len(scores)))) == k


def test_aks_takes_a_clear_peak_whole_and_otherwise_spreads_out():
    peak = np.zeros(64)
    peak[10:14] = 1
    assert sorted(place for place, _ in AKS(threshold=0.8).peaks(peak, 4)) == [10, 11, 12, 13]
    ramp = np.linspace(0, 1, 64)
    assert [place for place, _ in AKS(threshold=0.8).peaks(ramp, 4)] == [15, 31, 47, 63]
