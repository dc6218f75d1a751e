"""LFS, section 3.3 of its paper: the most important frame in each of K equal segments."""

import os
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...analysis import Video
from ...backbones import SIGLIP, weights_source
from ...errors import InputError
from ...files import ASSETS
from ...video import Indices
from ..base import Choice, Curve, Pick, Sampler
from ..scores import Scores, candidate_frames, top
from .checkpoint import CHECKPOINT_NAME, Checkpoint

SHIPPED = ASSETS / CHECKPOINT_NAME


@dataclass(frozen=True, kw_only=True)
class LFS(Sampler):
    """`checkpoint` is a file or folder from `framesift train-lfs`. The default is shipped."""

    name = "lfs"
    title = "LFS"
    description = (
        "Takes the frame that a trained scorer rates highest in each stretch of the video. "
        "Its weights are not the paper's, but a small stand-in trained against SmolVLM2 on "
        "videos cut from 17 openly licensed clips."
    )
    source = "LFS: Learnable Frame Selector for Event-Aware and Temporally Diverse Video Captioning"
    revision = 2

    backbone: str = SIGLIP
    checkpoint: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.checkpoint is None:
            super().__post_init__()
        else:  # the file is read only when frames are chosen, so a saved selection outlives it
            object.__setattr__(self, "checkpoint", str(self.checkpoint))

    @classmethod
    def accepts_backbone(cls, backbone: str | None) -> bool:
        return backbone == cls.backbone

    @property
    def file(self) -> Path:
        path = Path(self.checkpoint or SHIPPED)
        return path / CHECKPOINT_NAME if path.is_dir() else path

    def frames_to_embed(self, video: Video, k: int) -> int:
        return len(candidate_frames(video.timeline, k, self._open().design.fps))

    def choose(self, video: Video, k: int) -> Choice:
        checkpoint = self._open()
        frames = candidate_frames(video.timeline, k, checkpoint.design.fps)
        scores = self._score(video, frames, checkpoint)
        if checkpoint.design.stratified:
            picks = one_from_each_segment(frames, scores, k, last=len(video.timeline) - 1)
        else:
            best = frames[top(scores, k)].tolist()
            picks = [Pick(index, "among the most important", "important") for index in best]
        return Choice(picks, Curve("learned importance", frames, scores))

    def _score(self, video: Video, frames: Indices, checkpoint: Checkpoint) -> Scores:
        from .tsnet import importance

        features = video.features(self.backbone, frames)
        if features.shape[1] != checkpoint.design.features:
            weights = weights_source(self.backbone)
            raise InputError(
                f"{self.file.name} was trained on other weights than {weights}: "
                f"it takes {checkpoint.design.features} features, and they give {features.shape[1]}"
            )
        return importance(checkpoint, features)

    def _open(self) -> Checkpoint:
        checkpoint = Checkpoint.open(self.file)
        trained_on = checkpoint.design.backbone
        if trained_on != self.backbone:
            raise InputError(
                f"backbone must be {trained_on!r}, which {self.checkpoint} was trained on; "
                f"got {self.backbone!r}"
            )
        return checkpoint


def one_from_each_segment(frames: Indices, scores: Scores, k: int, *, last: int) -> list[Pick]:
    """The first and last picks are not learned: they are always the video's two ends."""
    picks = [
        Pick(int(frames[place]), f"most important in stretch {number}", "important")
        for number, place in enumerate(stratified_top(scores, k), 1)
    ]
    if k > 1:
        picks[0] = Pick(0, "first frame", "end")
        picks[-1] = Pick(last, "last frame", "end")
    return picks


def stratified_top(scores: Scores, k: int) -> list[int]:
    """Eq. 6: return the place of the highest score in each of `k` equal segments.

    Ten scores in three segments are cut as 0-2, 3-5 and 6-9.
    """
    edges = np.arange(k + 1) * len(scores) // k
    return [int(start + scores[start:end].argmax()) for start, end in pairwise(edges)]
