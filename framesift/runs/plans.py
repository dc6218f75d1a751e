"""How samplers, budgets and weights are written in a run's plan."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..backbones import weights_source
from ..fingerprint import fingerprint
from ..selectors import LFS, Sampler
from ..selectors.outside import class_path
from .journal import Record


def label(sampler: Sampler) -> str:
    """Name a sampler as `framesift evaluate --sampler` does: infoshot:backbone=hsv,alpha=0.3."""
    options = ",".join(f"{name}={value}" for name, value in sampler.changed_settings.items())
    return f"{sampler.name}:{options}" if options else sampler.name


def selection_plan(samplers: Sequence[Sampler], budgets: Iterable[Any]) -> Record:
    """Return all that decides the picks from a video.

    Args:
        samplers: Their options, revisions and weights are recorded.
        budgets: Dataclasses, each of which prints as its name.
    """
    weights: dict[str, str | None] = {}
    for sampler in samplers:
        if sampler.needs.network:
            weights[sampler.needs.network] = backbone_identity(sampler.needs.network)
        if isinstance(sampler, LFS):
            weights[label(sampler)] = fingerprint(sampler.file)
    return {
        "samplers": {label(each): {"name": each.name, **each.settings} for each in samplers},
        "revisions": {sampler.name: sampler.revision for sampler in samplers},
        "budgets": {str(budget): asdict(budget) for budget in budgets},
        "weights": weights,
    }


def code_identity(sampler: Sampler) -> str | None:
    """Return the fingerprint of the file that defines a user's own sampler, which they may edit."""
    file = getattr(sys.modules.get(type(sampler).__module__), "__file__", None)
    return fingerprint(Path(file)) if file and class_path(sampler) else None


def backbone_identity(backbone: str) -> str:
    """Return the `model_identity` of the weights that a backbone's name stands for."""
    return model_identity(weights_source(backbone) or backbone)


def model_identity(model: str) -> str:
    """Return a model's name and, if that is a file or a folder here, a digest of its content.

    Training writes new weights to the same path, and they must not pass for the old ones.
    """
    if not os.path.exists(model):  # noqa: PTH110  (Path.exists raises for a name that is too long)
        return model
    path = Path(model)
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    digest = hashlib.sha256(" ".join(filter(None, map(fingerprint, files))).encode())
    return f"{model} ({digest.hexdigest()[:16]})"
