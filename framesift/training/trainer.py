"""The training loop, which saves its state after every step."""

import hashlib
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

import torch

from ..backbones import weights_source
from ..errors import InputError
from ..files import atomic_write
from ..progress import report
from ..runs import Record, locked
from ..runs.journal import check_same_plan
from ..runs.plans import backbone_identity, model_identity
from ..selectors.lfs.checkpoint import CHECKPOINT_NAME, Checkpoint, Design
from ..selectors.lfs.tsnet import TSNet
from ..vlm import load_model
from .captioner import Captioner
from .examples import CaptionedVideo, TrainingExample, prepare
from .objective import objective, validation_loss
from .settings import TrainingConfig

STATE_NAME = "state.pt"
FEATURES_NAME = "features"
CAPTIONS_NAME = "model-written-captions"


@dataclass(frozen=True)
class Epoch:
    """Mean losses after a pass. Number 0 is before any training."""

    number: int
    objective: float | None
    validation_loss: float | None  # nats a caption token


def train(
    videos: Sequence[CaptionedVideo],
    captioner: Captioner,
    settings: TrainingConfig,
    out: Path,
    *,
    caption_writer: str | None = None,
    description: str = "",
) -> Iterator[Epoch]:
    """Train TSNet against a frozen captioner. A rerun resumes, to the same weights.

    Args:
        videos: From `find_captioned_videos`.
        captioner: The model whose caption loss is lowered.
        settings: The backbone, TSNet's design and the optimiser's settings.
        out: It gets the state after each step, and the checkpoint after each epoch.
        caption_writer: The model that writes missing captions. The default is the captioner.
        description: Of the videos, to be kept in the checkpoint.

    Yields:
        Each epoch's losses, starting with those of the epochs that were done before.

    Raises:
        InputError: `out` is in use or holds another training, or a gradient is not finite.
    """
    plan = _plan(videos, captioner, settings)
    with locked(out):
        state = _saved_state(out, plan | _local_weights(captioner, settings))
        examples = _prepare_all(videos, captioner, settings, out, caption_writer)
        validation, training = _split(examples, settings)
        data = {
            "description": description,
            "training_videos": len(training),
            "validation_videos": len(validation),
            "captions_written_here_by": sorted(
                {e.caption_model for e in examples if e.caption_model}
            ),
        }
        features = examples[0].embeddings.shape[1]
        trainer = Trainer(initial_network(settings, features), captioner, settings, state, out)

        yield from (Epoch(**epoch) for epoch in state["epochs"])
        for number in range(len(state["epochs"]), settings.epochs + 1):
            if number > 0:
                trainer.train_epoch(number, training)
            epoch = trainer.end_epoch(number, validation)
            if number > 0:  # weights that are not trained at all never pass for a checkpoint
                trainer.save_checkpoint({"settings": plan, "data": data, "epochs": state["epochs"]})
            trainer.save_state()
            yield epoch


class Trainer:
    """TSNet and its optimiser, at the step that `state` has reached.

    The state holds the "epochs" that are done, and the "losses" of this epoch's steps so far.
    """

    def __init__(
        self,
        network: TSNet,
        captioner: Captioner,
        settings: TrainingConfig,
        state: Record,
        out: Path,
    ) -> None:
        self._network = network
        self._captioner = captioner
        self._settings = settings
        self._state = state
        self._out = out
        self._optimiser = torch.optim.AdamW(
            network.parameters(), lr=settings.learning_rate, weight_decay=settings.weight_decay
        )
        if state["epochs"]:
            network.load_state_dict(state["network"])
            self._optimiser.load_state_dict(state["optimiser"])

    def train_epoch(self, number: int, examples: list[TrainingExample]) -> None:
        """Take the steps that are left of this epoch, one video each, in a seeded order."""
        settings = self._settings
        order = random.Random(f"{settings.seed} {number}").sample(examples, len(examples))
        last_step = max(settings.epochs * len(order) - 1, 1)
        losses = self._state["losses"]
        for place in range(len(losses), len(order)):
            # Of 2 epochs of 3 videos, the second takes steps 3, 4 and 5: progress 0.6, 0.8 and 1.
            step = (number - 1) * len(order) + place
            losses.append(self._step(order[place], progress=step / last_step))
            self.save_state()
            report(f"Epoch {number} of {settings.epochs}", len(losses), len(order))

    def end_epoch(self, number: int, validation: list[TrainingExample]) -> Epoch:
        """Validate, and add the epoch to the state."""
        held_out = [
            validation_loss(self._logits(example), example, self._captioner, self._settings)
            for example in validation
        ]
        epoch = Epoch(number, _mean(self._state["losses"]), _mean(held_out))
        self._state["epochs"] = [*self._state["epochs"], asdict(epoch)]
        self._state["losses"] = []
        return epoch

    def save_checkpoint(self, training: Record) -> None:
        checkpoint = Checkpoint(self._network.design, self._network.weights(), training)
        checkpoint.save(self._out / CHECKPOINT_NAME)

    def save_state(self) -> None:
        self._state["network"] = self._network.state_dict()
        self._state["optimiser"] = self._optimiser.state_dict()
        with atomic_write(self._out / STATE_NAME) as partial:
            torch.save(self._state, partial)

    def _step(self, example: TrainingExample, progress: float) -> float:
        loss = objective(self._logits(example), example, self._captioner, self._settings, progress)
        self._optimiser.zero_grad()
        loss.backward()
        gradients = [p.grad for p in self._network.parameters() if p.grad is not None]
        if not all(gradient.isfinite().all() for gradient in gradients):
            raise InputError(f"the gradient from {example.video.name} is not finite")
        self._optimiser.step()
        return loss.item()

    def _logits(self, example: TrainingExample) -> torch.Tensor:
        logits: torch.Tensor = self._network(torch.tensor(example.embeddings))
        return logits


def initial_network(settings: TrainingConfig, features: int) -> TSNet:
    """Return TSNet as training starts it, for embeddings of this length."""
    shared = {name: v for name, v in asdict(settings).items() if name in Design.__annotations__}
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        return TSNet(Design(features=features, **shared))


def _plan(
    videos: Sequence[CaptionedVideo], captioner: Captioner, settings: TrainingConfig
) -> Record:
    """Return what decides the weights, as the checkpoint records it."""
    return {
        **asdict(settings),
        "backbone_weights": weights_source(settings.backbone),
        "captioner": captioner.name,
        "max_pixels": captioner.max_pixels,
        "videos": hashlib.sha256(" ".join(video.key for video in videos).encode()).hexdigest(),
    }


def _local_weights(captioner: Captioner, settings: TrainingConfig) -> Record:
    """Return those names in the plan that may be paths, with what the paths now hold."""
    return {
        "backbone_weights": backbone_identity(settings.backbone),
        "captioner": model_identity(captioner.name),
    }


def _saved_state(out: Path, plan: Record) -> Record:
    """Return the state that a training with the same plan left, or that of a new one."""
    file = out / STATE_NAME
    if not file.exists():
        if (out / CHECKPOINT_NAME).exists():
            raise InputError(
                f"{out / CHECKPOINT_NAME} has no {STATE_NAME} beside it to resume from, and would "
                "be overwritten; choose another folder"
            )
        return {"plan": plan, "epochs": [], "losses": []}
    state = None
    with suppress(Exception):  # what torch raises for a stranger's file has no common type
        state = torch.load(file, weights_only=True)
    if not (isinstance(state, dict) and state.keys() >= {"plan", "epochs", "losses"}):
        raise InputError(f"{file} is not the state of a training of LFS; choose another folder")
    check_same_plan(out, state["plan"], plan)
    return state


def _prepare_all(
    videos: Sequence[CaptionedVideo],
    captioner: Captioner,
    settings: TrainingConfig,
    out: Path,
    caption_writer: str | None,
) -> list[TrainingExample]:
    writer = cache(lambda: load_model(caption_writer) if caption_writer else captioner.as_writer())
    examples = []
    for video in videos:
        examples.append(prepare(video, settings, writer, out / FEATURES_NAME, out / CAPTIONS_NAME))
        report("Preparing videos", len(examples), len(videos))
    return examples


def _split(
    examples: list[TrainingExample], settings: TrainingConfig
) -> tuple[list[TrainingExample], list[TrainingExample]]:
    """Return the videos to validate on, and those to train on, of which there is always one."""
    shuffled = random.Random(settings.seed).sample(examples, len(examples))
    wanted = math.ceil(round(settings.validation_share * len(examples), 6))  # 0.1 x 30 is 3, not 4
    count = min(wanted, len(examples) - 1)
    return shuffled[:count], shuffled[count:]


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
