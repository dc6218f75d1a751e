"""The training loop, which saves its state after every step."""

import hashlib
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from ..backbones import model_of
from ..errors import InputError
from ..files import replacing
from ..progress import report
from ..selectors.checkpoint import CHECKPOINT_NAME, Checkpoint, Design
from ..selectors.tsnet import TSNet
from ..vlm import load_model
from .captioner import Captioner
from .examples import Example, Source, prepare
from .frozen import keeping_embedder
from .objective import objective, validation_loss
from .settings import Settings

STATE_NAME = "state.pt"
FEATURES_NAME, CAPTIONS_NAME = "features", "model-written-captions"


@dataclass(frozen=True)
class Epoch:
    """Mean losses after a pass. Number 0 is before any training."""

    number: int
    objective: float | None
    validation_loss: float | None  # nats a caption token


def train(
    sources: Sequence[Source],
    captioner: Captioner,
    settings: Settings,
    out: Path,
    *,
    caption_writer: str | None = None,
    description: str = "",
) -> Iterator[Epoch]:
    """Train TSNet, writing a checkpoint into `out` after each epoch. A rerun resumes."""
    digest = hashlib.sha256(" ".join(source.key for source in sources).encode()).hexdigest()
    plan = {
        **asdict(settings),
        "backbone_weights": model_of(settings.backbone),
        "captioner": captioner.name,
        "max_pixels": captioner.max_pixels,
        "videos": digest,
    }
    state = resume(out / STATE_NAME, plan)

    embedder = keeping_embedder(out / FEATURES_NAME, settings.backbone)
    writer = cache(lambda: load_model(caption_writer) if caption_writer else captioner.as_writer())
    examples = []
    for source in sources:
        examples.append(prepare(source, settings, embedder, writer, out / CAPTIONS_NAME))
        report("Preparing videos", len(examples), len(sources))
    validation, training = split(examples, settings)
    data = {
        "description": description,
        "training_videos": len(training),
        "validation_videos": len(validation),
        "captions_written_here_by": sorted({e.caption_model for e in examples if e.caption_model}),
    }

    network = first_network(settings, features=examples[0].embeddings.shape[1])
    optimiser = torch.optim.AdamW(
        network.parameters(), lr=settings.learning_rate, weight_decay=settings.weight_decay
    )
    if state["epochs"]:
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])

    def logits(example: Example) -> torch.Tensor:
        scores: torch.Tensor = network(torch.tensor(example.embeddings))
        return scores

    def save_state() -> None:
        state.update(network=network.state_dict(), optimiser=optimiser.state_dict())
        with replacing(out / STATE_NAME) as partial:
            torch.save(state, partial)

    yield from (Epoch(**epoch) for epoch in state["epochs"])
    for number in range(len(state["epochs"]), settings.epochs + 1):
        order = random.Random(f"{settings.seed} {number}").sample(training, len(training))
        losses = state["losses"]
        for example in order[len(losses) :] if number else []:
            step = (number - 1) * len(order) + len(losses)
            progress = step / max(settings.epochs * len(order) - 1, 1)
            loss = objective(logits(example), example, captioner, settings, progress)
            optimiser.zero_grad()
            loss.backward()
            gradients = [p.grad for p in network.parameters() if p.grad is not None]
            if not all(gradient.isfinite().all() for gradient in gradients):
                raise InputError(f"the gradient from {example.video.name} is not finite")
            optimiser.step()
            losses.append(loss.item())
            save_state()
            report(f"Epoch {number} of {settings.epochs}", len(losses), len(order))

        held_out = [validation_loss(logits(e), e, captioner, settings) for e in validation]
        epoch = Epoch(number, *(fmean(values) if values else None for values in (losses, held_out)))
        state.update(epochs=[*state["epochs"], asdict(epoch)], losses=[])
        if number:  # weights that are not trained at all never pass for a checkpoint
            record = {"settings": plan, "data": data, "epochs": state["epochs"]}
            Checkpoint(network.design, network.weights(), record).save(out / CHECKPOINT_NAME)
        save_state()
        yield epoch


def resume(file: Path, plan: dict[str, Any]) -> dict[str, Any]:
    """Return the state that a run with the same plan left, or that of a new run."""
    if not file.exists():
        return {"plan": plan, "epochs": [], "losses": []}
    state: dict[str, Any] = torch.load(file, weights_only=True)
    if changed := [name for name in plan if state["plan"].get(name) != plan[name]]:
        raise InputError(
            f"{file.parent} holds a training with other {' and '.join(changed)}; "
            "repeat those to resume it, or choose another folder"
        )
    return state


def split(examples: list[Example], settings: Settings) -> tuple[list[Example], list[Example]]:
    """Return the videos to validate on, and those to train on, of which there is always one."""
    shuffled = random.Random(settings.seed).sample(examples, len(examples))
    count = min(math.ceil(round(settings.validation_share * len(examples), 6)), len(examples) - 1)
    return shuffled[:count], shuffled[count:]


def first_network(settings: Settings, features: int) -> TSNet:
    """Return TSNet as training starts it."""
    shared = {name: v for name, v in asdict(settings).items() if name in Design.__annotations__}
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        return TSNet(Design(features=features, **shared))
