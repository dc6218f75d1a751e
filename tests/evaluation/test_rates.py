import numpy as np
import pytest

from framesift.evaluation.rates import Rate, Tally, wilson_interval


def rate_of(outcomes, repeats=1):
    tallies = enumerate(Tally(float(outcome), 1) for outcome in outcomes)
    return Rate.pooled([(str(video), tally) for video, tally in tallies] * repeats)


def test_intervals():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert str(Rate.of([True] * 40)) == "100.0 (91.2-100.0)"
    assert Rate.mean([Rate(1.0, 10), Rate(0.5, 40)]) == Rate(0.75, 32)


def test_with_one_trial_a_video_a_difference_has_bonett_and_prices_interval():
    gain = rate_of([1] * 12 + [0] * 4 + [1] * 24).minus(rate_of([0] * 12 + [1] * 28))
    won, lost = 13 / 42, 5 / 42
    reach = 1.959964 * ((won + lost - (won - lost) ** 2) / 42) ** 0.5
    assert (gain.value, gain.low, gain.high) == pytest.approx((0.2, 8 / 42 - reach, 8 / 42 + reach))
    assert str(gain) == "+20.0 (+0.1 to +38.0)"


def test_three_wins_prove_nothing_however_often_each_is_asked():
    once, often = (rate_of([1] * 3, n).minus(rate_of([0] * 3, n)) for n in (1, 50))
    assert once == often and once.value == 1 and not once.is_significant


@pytest.mark.parametrize("videos", [5, 40])
@pytest.mark.parametrize("true_gain", [0, 0.3])
def test_the_interval_holds_the_truth_when_a_videos_trials_go_together(videos, true_gain):
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        trials = rng.integers(1, 6, videos)
        mine, theirs = (
            Rate.pooled((str(v), Tally(n * (rng.random() < p), n)) for v, n in enumerate(trials))
            for p in (0.4 + true_gain, 0.4)
        )
        gain = mine.minus(theirs)
        held.append(gain.low <= true_gain <= gain.high)
    assert np.mean(held) >= 0.91


def test_means_and_f1_are_made_of_their_videos_parts():
    precision, recall = map(rate_of, np.random.default_rng(0).random((2, 9)) * [[1], [0.4]])
    f1 = precision.harmonic_mean(recall)
    assert f1.value == pytest.approx(2 / (1 / precision.value + 1 / recall.value))
    for rate in f1, Rate.mean([precision, rate_of([1, 0, 1])]):
        assert Rate.pooled(rate.videos.items()).value == pytest.approx(rate.value)
    assert rate_of([0]).harmonic_mean(rate_of([0])).value == 0
