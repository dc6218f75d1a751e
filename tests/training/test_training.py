import json
import random
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from framesift import Video, select
from framesift.cli import main
from framesift.errors import InputError
from framesift.progress import reporting_to
from framesift.selectors import LFS
from framesift.selectors.lfs.checkpoint import Checkpoint
from framesift.selectors.lfs.tsnet import importance
from framesift.training import captioner as captioner_module
from framesift.training.captioner import Captioner
from framesift.training.examples import find_captioned_videos
from framesift.training.settings import TrainingConfig
from framesift.training.trainer import initial_network, train
from framesift.video import Timeline, write_h264
from harness.tiny_models import save_tiny_model
from tests.support.clips import texture
from tests.support.colours import tinted

COLOURS = "red", "lime", "blue"
FRAMES, MARKED, SIZE = 12, 3, (64, 64)
QUICK = TrainingConfig(backbone="resnet18", frames=6, hidden=16, epochs=2, learning_rate=3e-3)


def marked_video(seed):
    """Return grey frames but for a stretch in colour, that stretch, and the colour's name."""
    rng = random.Random(seed)
    frames = tinted([texture(seed * 99 + n, SIZE) for n in range(FRAMES)], "gray")
    start, colour = rng.randrange(FRAMES - MARKED + 1), COLOURS[seed % len(COLOURS)]
    stretch = slice(start, start + MARKED)
    frames[stretch] = tinted(frames[stretch], colour)
    return frames, stretch, colour


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for seed in range(18):
        frames, _, colour = marked_video(seed)
        # Lossless, since x264's losses vary from run to run and would steer the training.
        timeline = Timeline(np.arange(12.0), 12.0)
        write_h264(folder / f"{seed}.mp4", frames, timeline, size=SIZE, crf=0)
        (folder / f"{seed}.txt").write_text(f"\ufeff{colour}\r\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A tiny Qwen3-VL, taught to name the colour of the frames that it is given."""
    folder = save_tiny_model(tmp_path_factory.mktemp("qwen"))
    pupil = Captioner(str(folder), folder / "features", max_pixels=64 * 64)
    weights = pupil.network.float().requires_grad_().parameters()
    optimiser, rng = torch.optim.Adam(weights, lr=5e-3), torch.Generator().manual_seed(0)
    lessons = [marked_video(seed) for seed in range(100, 106)]
    lessons = [(Video(frames, times=range(12)), *rest) for frames, *rest in lessons]
    for video, stretch, colour in lessons * 20:
        grey = (stretch.stop + 1) % FRAMES
        mix = 0.3 + 0.7 * torch.rand(1, generator=rng)
        losses = pupil.token_losses(video, [stretch.start, grey], colour, torch.cat([mix, 1 - mix]))
        optimiser.zero_grad()
        losses.sum().backward()
        optimiser.step()
    pupil.network.save_pretrained(folder)
    return str(folder)


def run(videos, model, out, settings=QUICK):
    captioner = Captioner(model, out / "features", max_pixels=64 * 64)
    epochs = list(train(find_captioned_videos(videos), captioner, settings, out))
    return captioner, epochs, Checkpoint.open(out / "lfs.safetensors")


@cache
def held_out():
    """Return the embeddings and the marked stretch of videos that are not trained on."""
    return [
        (Video(frames, times=range(12)).features("resnet18"), stretch)
        for frames, stretch, _ in map(marked_video, range(50, 59))
    ]


def rank_of_the_stretch(checkpoint):
    """Return how often a marked frame outscores an unmarked one, in the held-out videos."""
    wins = []
    for embeddings, stretch in held_out():
        scores = importance(checkpoint, embeddings)
        wins.append(np.mean(scores[stretch, None] > np.delete(scores, stretch)))
    return np.mean(wins)


def test_training_raises_what_the_captions_describe_and_leaves_the_captioner(
    videos, model, tmp_path
):
    # Only frames in the truncated set get a gradient, so here it holds them all.
    thorough = replace(QUICK, frames=FRAMES, hidden=128, learning_rate=3e-4, epochs=3)
    gains = []
    for seed in range(4):
        settings = replace(thorough, seed=seed)
        captioner, epochs, trained = run(videos, model, tmp_path / str(seed), settings)
        start = initial_network(settings, trained.design.features).weights()
        rank = rank_of_the_stretch(trained)
        assert rank > 0.9
        assert epochs[-1].validation_loss < epochs[0].validation_loss
        gains.append(rank - rank_of_the_stretch(replace(trained, weights=start)))
    assert np.mean(gains) > 0.2  # one seed's start can be good by luck

    fresh = Captioner(model, tmp_path).network.state_dict()
    for name, weight in captioner.network.named_parameters():
        assert weight.grad is None and torch.equal(weight, fresh[name])


def test_a_killed_training_resumes_to_the_same_weights(videos, model, tmp_path, monkeypatch):
    def kill(stage, done, total):
        if (stage, done) == ("Epoch 2 of 2", 3):
            raise KeyboardInterrupt

    _, epochs, whole = run(videos, model, tmp_path / "whole")
    shutil.copytree(tmp_path / "whole" / "features", tmp_path / "cut" / "features")
    monkeypatch.setattr(captioner_module, "encode_frames", None)  # nothing is computed twice
    with pytest.raises(KeyboardInterrupt), reporting_to(kill):
        run(videos, model, tmp_path / "cut")
    _, resumed_epochs, resumed = run(videos, model, tmp_path / "cut")
    assert resumed_epochs == epochs
    assert all(np.array_equal(whole.weights[name], w) for name, w in resumed.weights.items())
    with pytest.raises(ValueError, match="other epochs"):
        run(videos, model, tmp_path / "cut", replace(QUICK, epochs=3))


def test_a_video_that_has_changed_but_not_in_size_is_another_video(videos, tmp_path):
    shutil.copytree(videos, tmp_path, dirs_exist_ok=True)
    keys = []
    for padding in b"\0", b"\1":
        (tmp_path / "0.mp4").write_bytes((videos / "0.mp4").read_bytes() + padding)
        keys.append(find_captioned_videos(tmp_path)[0].key)
    assert keys[0] != keys[1]


@pytest.mark.parametrize("name", ["lfs.safetensors", "state.pt"])
def test_a_file_that_the_training_did_not_write_is_left(name, videos, model, tmp_path):
    (tmp_path / name).write_text("Mine")
    with pytest.raises(InputError, match="choose another folder"):
        run(videos, model, tmp_path)
    assert (tmp_path / name).read_text() == "Mine"


def test_only_the_captions_tokens_count_and_control_tokens_in_it_are_text(model, tmp_path):
    video, captioner = Video(marked_video(0)[0], times=range(12)), Captioner(model, tmp_path)
    for caption in "red", "<|image_pad|>":  # the tiny tokenizer has a token for each byte
        assert len(captioner.token_losses(video, [0, 5], caption)) == len(caption)


def test_the_command_writes_missing_captions_and_records_its_switches(
    videos, model, tmp_path, capsys
):
    (folder := tmp_path / "videos").mkdir()
    for name in "0.mp4", "0.txt", "1.mp4":
        shutil.copy(videos / name, folder)
    switches = ["stratified", "second-convolution", "caption-loss", "gating", "normalised"]
    options = ["--backbone", "resnet18", "--frames", "2", "--epochs", "1", "--captioner", model]
    out = tmp_path / "out"
    arguments = ["train-lfs", str(folder), "--out", str(out), *options]
    assert main([*arguments, *(f"--no-{switch}" for switch in switches)]) == 0
    printed = capsys.readouterr()
    assert "epoch 1 of 1, objective" in printed.out
    assert "1 of 2 videos have no caption" in printed.err

    (written,) = (out / "model-written-captions").iterdir()
    assert json.loads(written.read_text())["written_by_model"] == model
    training = Checkpoint.open(out / "lfs.safetensors").training
    assert training["data"]["captions_written_here_by"] == [model]
    assert not any(training["settings"][switch.replace("-", "_")] for switch in switches)
    sampler = LFS(backbone="resnet18", checkpoint=out)
    assert select(folder / "1.mp4", k=2, sampler=sampler).reasons[0] == "among the most important"


def test_a_caption_is_found_in_any_letter_case_and_under_the_whole_name(videos, tmp_path):
    captions = {"Jump.mp4": "jump.txt", "run.mp4": "run.mp4.txt", "walk.mp4": "walk.TXT"}
    for video, text in captions.items():
        shutil.copy(videos / "0.mp4", tmp_path / video)
        (tmp_path / text).write_text(text)
    assert {source.name: source.caption for source in find_captioned_videos(tmp_path)} == captions


def test_a_bad_video_is_named_before_any_model_loads(videos, tmp_path, capsys):
    shutil.copy(videos / "0.mp4", tmp_path)
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    assert (
        main(["train-lfs", str(tmp_path), "--out", str(tmp_path / "out"), "--captioner", "/no"])
        == 1
    )
    assert "broken.mp4" in capsys.readouterr().err
