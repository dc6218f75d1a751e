"""Held-out caption loss after the frames of trained LFS, untrained LFS and uniform sampling.

    python -m benchmarks.lfs_loss work/lfs/report --trained work/lfs/trained --out work/loss.json

The captioner gets the picked frames themselves, as it does in use, and not their weighted sum.
"""

import argparse
import json
import tempfile
from dataclasses import fields, replace
from pathlib import Path

import torch

from framesift import Video, select
from framesift.runs.features import cached_features
from framesift.selectors import LFS, Uniform
from framesift.selectors.lfs.checkpoint import Checkpoint
from framesift.training.captioner import Captioner
from framesift.training.examples import find_captioned_videos
from framesift.training.settings import TrainingConfig
from framesift.training.trainer import CHECKPOINT_NAME, FEATURES_NAME, initial_network

BUDGETS = (4, 8)


def untrained(trained, path):
    """Return the sampler with the weights that this checkpoint's training started from."""
    recorded = trained.training["settings"]
    settings = TrainingConfig(**{each.name: recorded[each.name] for each in fields(TrainingConfig)})
    replace(trained, weights=initial_network(settings, trained.design.features).weights()).save(
        path
    )
    return LFS(backbone=settings.backbone, checkpoint=path)


@torch.no_grad()
def losses(source, samplers, captioner, features):
    video = Video(source.path)

    def loss(sampler, k):
        indices = select(video, k=k, sampler=sampler).indices
        return float(captioner.token_losses(video, indices, source.caption).mean())

    with cached_features(features, video, samplers["trained"].backbone):
        return {name: {k: loss(each, k) for k in BUDGETS} for name, each in samplers.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("videos", type=Path)
    parser.add_argument("--trained", type=Path, required=True, help="the folder of train-lfs")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    file, features = arguments.trained / CHECKPOINT_NAME, arguments.trained / FEATURES_NAME
    trained = Checkpoint.open(file)
    captioner = Captioner(trained.training["settings"]["captioner"], features)
    with tempfile.TemporaryDirectory() as folder:
        samplers = {
            "trained": LFS(backbone=trained.design.backbone, checkpoint=file),
            "untrained": untrained(trained, Path(folder, CHECKPOINT_NAME)),
            "uniform": Uniform(),
        }
        rows = [
            losses(s, samplers, captioner, features)
            for s in find_captioned_videos(arguments.videos)
        ]
    arguments.out.write_text(json.dumps(rows) + "\n")


if __name__ == "__main__":
    main()
