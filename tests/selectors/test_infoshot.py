from itertools import combinations, pairwise

import numpy as np
import pytest

from framesift import Video, select
from framesift.backbones import Embedder, max_similarity, normalize
from framesift.selectors import InfoShot, infoshot
from tests.support.barcode import AWKWARD, EXPECTED


def drifting_shots(seed, lengths):
    random = np.random.default_rng(seed)
    shots = [random.normal(size=12) + random.normal(0, 0.1, (n, 12)).cumsum(0) for n in lengths]
    return normalize(np.concatenate(shots))


def video_with(features):
    """Return a video whose frames hold their own number, and embed as `features`."""
    frames = [np.full((2, 2, 3), [i // 256, i % 256, 0], np.uint8) for i in range(len(features))]

    def look_up(backbone, batch):
        return features[batch[:, 0, 0, 0].astype(int) * 256 + batch[:, 0, 0, 1]]

    embedder = Embedder(look_up, batch_bytes=2**24)
    return Video(frames, times=np.arange(len(frames)) / 24, embedder=embedder)


def equation_6(a, t, k):
    before, after = slice(t - k, t), slice(t, t + k)
    return (a[after, after].mean() + a[before, before].mean()) / 2 - a[after, before].mean()


def equation_7(a, neighbourhood):
    frames = range(len(a))
    g = [np.mean([a[i, j] for j in frames if j != i]) for i in frames]
    v = [1 - np.mean([a[i, j] for j in frames if 0 < abs(i - j) <= neighbourhood]) for i in frames]
    return np.array(g), np.array(v)


def algorithm_1(a, k):
    starts = [0, len(a)]
    while len(starts) - 1 < k // 2:
        splits = [
            (equation_6(a, t, window), t)
            for start, end in pairwise(starts)
            for window in [min(max((end - start) // 20, 3), 15)]
            for t in range(start + window, end - window + 1)
        ]
        starts = sorted([*starts, max(splits)[1]])
    roles = {}
    for start, end in pairwise(starts):
        g, v = ((x - x.min()) / np.ptp(x) for x in equation_7(a[start:end, start:end], 1))
        common = np.argmax(0.7 * g - 0.3 * v)
        unique = max(set(range(end - start)) - {common}, key=lambda i: (1 - g[i]) + v[i])
        roles |= {start + common: "common", start + unique: "unique"}
    return starts[:-1], roles


@pytest.mark.parametrize("seed", range(8))
def test_running_sums_equal_the_equations(seed, monkeypatch):
    monkeypatch.setattr(infoshot, "BLOCK_FRAMES", 17)
    features = drifting_shots(seed, [25, 9, 30])
    a, window = features.astype(float) @ features.T, 1 + 2 * seed
    expected = [equation_6(a, t, window) if window <= t <= 64 - window else 0 for t in range(64)]
    g, v = equation_7(a, seed + 1)
    assert infoshot.boundary_scores(features, window) == pytest.approx(expected, abs=1e-6)
    assert infoshot.typicality(features) == pytest.approx(g, abs=1e-6)
    assert infoshot.volatility(features, seed + 1) == pytest.approx(v, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_picks_equal_a_plain_transcription_of_algorithm_1(seed):
    features, k = drifting_shots(seed, [70, 20, 45, 60]), 2 + 2 * seed
    picks = select(video_with(features), k=k, sampler="infoshot")
    starts, roles = algorithm_1(features.astype(float) @ features.T, k)
    assert picks.shot_starts == starts
    assert {pick.index: pick.role for pick in picks.picks} == roles


def test_a_new_shot_starts_at_the_cut():
    picks = select(video_with(drifting_shots(0, [40, 25, 30])), k=6, sampler="infoshot")
    assert picks.shot_starts == [0, 40, 65]
    assert picks.curve.values.argmax() in (40, 65)


def test_long_shots_are_split_before_stronger_cuts():
    video = video_with(drifting_shots(1, [20, 20, 200]))
    starts = select(video, k=12, sampler=InfoShot(max_shot=100)).shot_starts
    assert np.diff([*starts, 240]).max() <= 100


def test_an_analysis_rate_embeds_fewer_frames():
    video = video_with(drifting_shots(0, [120, 120]))
    picks = select(video, k=4, sampler=InfoShot(analysis_fps=6))
    assert video.feature_store("resnet50").known.sum() == 60
    assert picks.shot_starts[1] == pytest.approx(120, abs=4)


@pytest.mark.parametrize("seed", range(5))
def test_the_rest_of_an_ordinary_budget_goes_to_the_farthest_frames_of_the_whole_video(seed):
    features, picked = drifting_shots(seed, [300, 500, 200]), [5, 400]
    extra = infoshot.least_covered(features, picked, 510)
    a = features.astype(float) @ features.T
    for number, index in enumerate(extra):
        likeness = a[picked + extra[:number]].max(axis=0)
        assert likeness[index] == pytest.approx(likeness.min(), abs=1e-6)


@pytest.mark.parametrize("count", [0, 1, 40, 97, 98])
def test_the_parts_of_a_large_budget_are_served_by_need(monkeypatch, count):
    monkeypatch.setattr(infoshot, "PICKS_PER_PART", 21)
    features = drifting_shots(0, [100])
    features[:50] = features[0]
    extra = infoshot.least_covered(features, [0, 3], count)
    assert len({0, 3, *extra}) == 2 + count
    assert count > 50 or all(index >= 50 for index in extra)


@pytest.mark.parametrize("seed", range(5))
def test_a_range_maximum_equals_argmax(monkeypatch, seed):
    monkeypatch.setattr(infoshot, "SCORES_PER_BLOCK", 3)
    scores = np.random.default_rng(seed).integers(0, 12, 60 + seed).astype(float)
    maxima = infoshot.RangeMaximum(scores)
    for start, end in combinations(range(len(scores) + 1), 2):
        assert maxima.argmax(start, end) == start + scores[start:end].argmax()


def test_a_budget_that_grows_with_the_length_takes_linear_work(monkeypatch):
    def comparisons(length):
        counts = []

        def counting(features, indices):
            counts.append(len(features) * len(indices))
            return max_similarity(features, indices)

        monkeypatch.setattr(infoshot, "max_similarity", counting)
        InfoShot().choose(video_with(drifting_shots(0, [length])), length * 9 // 10)
        return sum(counts)

    assert 0 < comparisons(4400) < 5 * comparisons(1100)


def test_splitting_a_still_video_takes_linear_work():
    def scores_read(length):
        counts = []

        class Counted(np.ndarray):
            def argmax(self):
                counts.append(len(self))
                return super().argmax()

        scores = np.zeros(length).view(Counted)
        InfoShot().segment(lambda window: scores, length, shots=length // 2)
        return sum(counts)

    assert 0 < scores_read(40_000) < 6 * scores_read(10_000)


def test_it_finds_a_flash_with_a_real_network():
    picks = select(AWKWARD / "hevc.mp4", k=2, sampler="infoshot", backbone="resnet18")
    assert set(picks.indices) & set(EXPECTED["hevc.mp4"]["flash"])
