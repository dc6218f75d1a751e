"""VSUMM and TransNet."""

import os

import numpy as np
import pytest
import torch

from framesift import ModelError, Video, select
from framesift.backbones import Embedder, networks
from framesift.backbones.transnet import TransNet
from framesift.progress import reporting_to

from .clips import pan
from .colours import scenes

SETTING = "FRAMESIFT_TRANSNET_WEIGHTS"


def test_vsumm_takes_one_frame_of_each_colour_however_often_it_returns():
    colours = "red", "blue", "red", "lime", "red"
    picks = select(scenes(*colours), k=3, sampler="vsumm")
    assert {colours[index // 40] for index in picks.indices} == set(colours)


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
        torch.save(TransNet().cls_layer1.state_dict(prefix="cls_layer1."), file)
    monkeypatch.setenv(SETTING, str(file))
    with pytest.raises(ModelError, match=f"Sn4kehead/TransNetV2.*{SETTING}"):
        networks._load.__wrapped__("transnet")


@pytest.mark.skipif(SETTING not in os.environ, reason=f"{SETTING} is not set")
def test_the_real_network_finds_a_cut():
    video = Video([*pan(1, 30), *pan(2, 20)], times=np.arange(50) / 25)
    picks = select(video, k=1, sampler="transnet")
    assert picks.indices == [29] and picks.shot_starts == [0, 30]
