"""VSUMM and TransNet, and what BOLT and AKS claim."""

import os
import re
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
import torch

from framesift import ModelError, Video, select
from framesift.backbones import Embedder, networks
from framesift.backbones.transnet import TransNetV2
from framesift.progress import reporting_to
from framesift.selectors import vsumm
from tests.support.clips import pan
from tests.support.colours import scenes

SETTING = "FRAMESIFT_TRANSNET_WEIGHTS"


def test_vsumm_takes_one_frame_of_each_colour_however_often_it_returns():
    colours = "red", "blue", "red", "lime", "red"
    picks = select(scenes(*colours), k=3, sampler="vsumm")
    assert {colours[index // 40] for index in picks.indices} == set(colours)


def random_walk(length, seed=0):
    return np.random.default_rng(seed).normal(size=(length, 8)).cumsum(axis=0).astype(np.float32)


@pytest.mark.parametrize("count", [1, 16, 512])
def test_vsumm_is_plain_kmeans_at_ordinary_budgets(count):
    vectors, steps = random_walk(1500), (cv2.TERM_CRITERIA_MAX_ITER, 4, 0)
    cv2.setRNGSeed(7)
    error, groups, _ = cv2.kmeans(vectors, count, None, steps, 1, cv2.KMEANS_PP_CENTERS)
    last_error = np.inf
    while error < last_error * (1 - 1e-4):
        last_error = error
        error, groups, _ = cv2.kmeans(
            vectors, count, groups, steps, 1, cv2.KMEANS_USE_INITIAL_LABELS
        )
    assert np.array_equal(vsumm.cluster(vectors, count, 7)[0], groups.ravel())


@pytest.mark.parametrize("still_frames", [0, 150, 200])
@pytest.mark.parametrize("count", [9, 50, 199])
def test_a_large_budget_of_vsumm_fills_every_group(monkeypatch, count, still_frames):
    monkeypatch.setattr(vsumm, "MAX_CENTRES", 8)
    vectors = random_walk(200, count)
    vectors[:still_frames] = 0
    groups, centres = vsumm.cluster(vectors, count, 0)
    assert np.unique(groups).tolist() == list(range(count))
    means = [vectors[groups == group].mean(axis=0) for group in range(count)]
    assert centres == pytest.approx(np.array(means), abs=1e-3)


@pytest.mark.parametrize("is_still", [False, True])
def test_vsumm_at_a_fixed_rate_takes_linear_work(monkeypatch, is_still):
    real = cv2.kmeans

    def comparisons(length):
        counts = []

        def counting(vectors, count, groups, *options):
            if groups is None:  # the number of rounds has a fixed limit
                counts.append(len(vectors) * count)
            return real(vectors, count, groups, *options)

        monkeypatch.setattr(cv2, "kmeans", counting)
        vsumm.cluster(random_walk(length) * (not is_still), length // 2, 0)
        return sum(counts)

    assert all(comparisons(length) <= 2 * 512 * length for length in (1100, 4400))


def test_vsumm_can_be_stopped_within_a_round(monkeypatch):
    began, released, ended = threading.Event(), threading.Event(), threading.Event()

    def stop(*_):
        if began.is_set():
            raise InterruptedError

    monkeypatch.setattr(cv2, "kmeans", lambda *_: (began.set(), released.wait(60), ended.set()))
    with pytest.raises(InterruptedError), reporting_to(stop):
        vsumm.cluster(random_walk(10), 2, 0)
    assert not ended.is_set()
    released.set()


def test_python_exits_cleanly_after_vsumm_is_stopped():
    code = """
import itertools, sys
import numpy as np
from framesift.progress import reporting_to
from framesift.selectors.vsumm import cluster

reports = itertools.count()
with reporting_to(lambda *_: next(reports) and sys.exit(0)):
    cluster(np.random.default_rng(0).random((20_000, 256), np.float32), 300, 0)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("sampler", "claim"),
    [("bolt", "ranks [0-9]+ of 20 in likeness"), ("aks", "among the most like the query")],
)
def test_no_match_is_claimed_for_what_is_absent(sampler, claim):
    picks = select(scenes("red", "blue"), k=4, sampler=sampler, query="lime")
    assert all(re.match(claim, pick.reason) for pick in picks.picks)


def test_transnet_takes_the_highest_scores_and_marks_the_shots():
    picks = select(scenes("red", "blue", "lime"), k=2, sampler="transnet")
    assert picks.indices == [39, 79] and picks.shot_starts == [0, 40, 80]


@pytest.mark.parametrize("frames", [1, 50, 51, 777])
@pytest.mark.parametrize("batch_frames", [1, 600, 10_000])
def test_each_frame_is_scored_in_the_middle_of_its_window_even_after_a_stop(frames, batch_frames):
    def middles(_, run):
        assert len(run) % 50 == 0 and len(run) >= 100
        return run[25:-25, 0, 0, :1] + 256.0 * run[25:-25, 0, 0, 1:2]

    def stop(stage, done, total):
        if done:
            raise InterruptedError

    pictures = [np.full((27, 48, 3), (n % 256, n // 256, 0), np.uint8) for n in range(frames)]
    embedder = Embedder(middles, batch_frames * 27 * 48 * 3)
    video = Video(pictures, times=np.arange(frames), embedder=embedder)
    with pytest.raises(InterruptedError), reporting_to(stop):
        video.transitions()
    assert video.transitions().tolist() == list(range(frames))


@pytest.mark.parametrize("content", [None, b"", b"not weights", "part of the weights"])
def test_transnet_never_runs_without_all_of_its_weights(content, tmp_path, monkeypatch):
    file = tmp_path / "weights.pth"
    if isinstance(content, bytes):
        file.write_bytes(content)
    elif content:
        torch.save(TransNetV2().cls_layer1.state_dict(prefix="cls_layer1."), file)
    monkeypatch.setenv(SETTING, str(file))
    with pytest.raises(ModelError, match=f"Sn4kehead/TransNetV2.*{SETTING}"):
        networks._load_transnet("transnet")


@pytest.mark.skipif(SETTING not in os.environ, reason=f"{SETTING} is not set")
def test_the_real_network_finds_a_cut():
    video = Video([*pan(1, 30), *pan(2, 20)], times=np.arange(50) / 25)
    picks = select(video, k=1, sampler="transnet")
    assert picks.indices == [29] and picks.shot_starts == [0, 30]
