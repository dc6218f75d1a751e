"""Held-out caption loss after the frames of LFS, trained and untrained, and of uniform sampling.

    python -m benchmarks.lfs_loss work/lfs/report --trained work/lfs/trained --out work/loss.json

The captioner gets the picked frames themselves, as it does in use, and not their weighted sum.
The videos are those of tools.lfs_videos, so an oracle can pick from their known scenes.
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import torch

from framesift import Video, select
from framesift.selectors import LFS, Uniform
from framesift.selectors.base import Choice, Sampler
from framesift.selectors.lfs.checkpoint import CHECKPOINT_NAME, Checkpoint
from framesift.selectors.lfs.sampler import one_from_each_segment
from framesift.training.captioner import Captioner
from framesift.training.examples import find_captioned_videos
from framesift.training.frozen import caching_embedder
from framesift.training.settings import TrainingConfig
from framesift.training.trainer import FEATURES_NAME, initial_network


@dataclass(frozen=True, kw_only=True)
class Oracle(Sampler):
    """LFS's rule with scores from the known scenes: clear frames first, of brief scenes first."""

    name = "oracle"

    shown: Path  # what each frame of the video shows

    def choose(self, video, k):
        frames = json.loads(self.shown.read_bytes())
        lengths = Counter(frame["clip"] for frame in frames if frame["look"] == "clear")
        scores = [1 / lengths[frame["clip"]] if frame["look"] == "clear" else 0 for frame in frames]
        indices = np.arange(len(frames))
        return Choice(one_from_each_segment(indices, np.array(scores), k, last=len(frames) - 1))


def untrained(trained, path):
    """Return the sampler with the weights that this checkpoint's training started from."""
    recorded = trained.training["settings"]
    settings = TrainingConfig(**{each.name: recorded[each.name] for each in fields(TrainingConfig)})
    network = initial_network(settings, trained.design.features)
    replace(trained, weights=network.weights()).save(path)
    return LFS(backbone=settings.backbone, checkpoint=path)


@torch.no_grad()
def losses(source, samplers, budgets, captioner, embedder):
    """Return one video's loss a token, by sampler and budget."""
    video = Video(source.path, embedder=embedder)
    samplers = samplers | {"oracle": Oracle(shown=source.path.with_suffix(".json"))}

    def loss(sampler, k):
        indices = select(video, k=k, sampler=sampler).indices
        return float(captioner.token_losses(video, indices, source.caption).mean())

    return {name: {k: loss(sampler, k) for k in budgets} for name, sampler in samplers.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("videos", type=Path)
    parser.add_argument("--trained", type=Path, required=True, help="the folder of train-lfs")
    parser.add_argument("--earlier", type=Path, help="another checkpoint, to compare")
    parser.add_argument("-k", type=int, nargs="+", default=[8], help="the budgets")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    features = arguments.trained / FEATURES_NAME
    trained = Checkpoint.open(arguments.trained / CHECKPOINT_NAME)
    backbone = trained.design.backbone
    captioner = Captioner(trained.training["settings"]["captioner"], features)
    embedder = caching_embedder(features, backbone)
    with tempfile.TemporaryDirectory() as folder:
        samplers = {
            "trained": LFS(backbone=backbone, checkpoint=arguments.trained),
            "untrained": untrained(trained, Path(folder, CHECKPOINT_NAME)),
            "uniform": Uniform(),
        }
        if arguments.earlier:
            samplers["earlier"] = LFS(backbone=backbone, checkpoint=arguments.earlier)
        rows = [
            losses(source, samplers, arguments.k, captioner, embedder)
            for source in find_captioned_videos(arguments.videos)
        ]
    arguments.out.write_text(json.dumps(rows) + "\n")


if __name__ == "__main__":
    main()
