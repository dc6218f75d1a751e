from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

from framesift import ModelError, select
from framesift.selectors import LFS
from framesift.selectors.lfs.checkpoint import Checkpoint, Design
from framesift.selectors.lfs.sampler import SHIPPED, stratified_top
from framesift.selectors.lfs.tsnet import TSNet, importance
from framesift.selectors.scores import top
from tests.support.colours import scenes
from tests.support.paths import STORED

STORED_CHECKPOINT = STORED / "lfs-1.safetensors"
DESIGN = Design(backbone="resnet18", fps=2.0, features=768, hidden=4)


def untrained(path, design=DESIGN):
    torch.manual_seed(0)
    Checkpoint(design, TSNet(design).weights(), {}).save(path)
    return LFS(backbone=design.backbone, checkpoint=path)


def test_the_gate_starts_as_the_identity_and_logits_are_normalised():
    gated, plain = TSNet(DESIGN), TSNet(replace(DESIGN, gating=False))
    plain.load_state_dict(gated.state_dict())
    embeddings = torch.randn(30, 768)
    logits = gated(embeddings).detach()
    assert torch.equal(logits, plain(embeddings))
    assert [logits.mean(), logits.var(correction=0)] == pytest.approx([0, 1], abs=1e-3)


@pytest.mark.parametrize("switch", ["second_convolution", "gating", "normalised"])
def test_each_ablation_changes_the_scores(switch):
    rng = np.random.default_rng(0)
    weights = {n: rng.normal(size=w.shape).astype("f4") for n, w in TSNet(DESIGN).weights().items()}
    embeddings = rng.normal(size=(9, 768)).astype("f4")
    whole, ablated = (
        importance(Checkpoint(design, weights, {}), embeddings)
        for design in (DESIGN, replace(DESIGN, **{switch: False}))
    )
    assert not np.allclose(whole, ablated)


def test_stratified_top_takes_the_best_of_each_segment():
    assert stratified_top(np.array([1, 9, 8, 0, 0, 2, 3, 1, 1]), 3) == [1, 5, 6]


def test_it_keeps_both_ends_and_looks_at_the_rate_it_was_trained_at(tmp_path):
    picks = select(scenes("red", "blue"), k=5, sampler=untrained(tmp_path / "a"))
    assert [index // 16 for index in picks.indices] == [0, 1, 2, 3, 4]
    assert (picks.indices[0], picks.indices[-1], len(picks.curve.indices)) == (0, 79, 40)


def test_without_strata_it_takes_the_best_anywhere(tmp_path):
    sampler = untrained(tmp_path / "a", replace(DESIGN, stratified=False))
    picks = select(scenes("red", "blue"), k=5, sampler=sampler)
    assert picks.indices == sorted(picks.curve.indices[top(picks.curve.values, 5)])


def test_a_checkpoint_refuses_another_backbone(tmp_path):
    untrained(tmp_path / "a")
    with pytest.raises(ValueError, match=r"must be 'resnet18'.*got 'siglip'"):
        select(scenes("red"), sampler=LFS(checkpoint=tmp_path / "a"))
    with pytest.raises(ValueError, match="cannot use backbone='longclip'"):
        LFS(backbone="longclip")
    with pytest.raises(ValueError, match="trained on other weights"):
        select(scenes("red"), sampler=untrained(tmp_path / "b", replace(DESIGN, features=7)))


@pytest.mark.parametrize(
    "content", [None, b"", b"x" * 99, safetensors.numpy.save({"a": np.ones(1)})]
)
def test_a_file_that_is_no_checkpoint_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / "other").write_bytes(content)
    with pytest.raises(ModelError, match="other"):
        select(scenes("red"), sampler=LFS(checkpoint=tmp_path / "other"))


def test_format_1_opens_and_scores_as_it_did():
    checkpoint = Checkpoint.open(STORED_CHECKPOINT)
    assert checkpoint.design == Design(backbone="siglip", fps=1.0, features=3, hidden=4)
    assert importance(checkpoint, np.eye(3, dtype="f4")) == pytest.approx(
        [-1.327, 1.086, 0.241], abs=1e-3
    )


def test_the_shipped_checkpoint_records_its_training():
    checkpoint = Checkpoint.open(SHIPPED)
    settings, data = checkpoint.training["settings"], checkpoint.training["data"]
    assert checkpoint.design.backbone == LFS.backbone and "SmolVLM2" in settings["captioner"]
    assert len(checkpoint.training["epochs"]) == 1 + settings["epochs"]
    assert "not the paper's" in data["description"] and data["training_videos"]
