"""The objective of sections 3.3 and 3.4 of the LFS paper."""

import torch
from torch import Tensor

from .captioner import Captioner
from .examples import TrainingExample
from .settings import TrainingConfig


def objective(
    logits: Tensor,
    example: TrainingExample,
    captioner: Captioner,
    settings: TrainingConfig,
    progress: float,
) -> Tensor:
    """Eq. 10 for one video. `progress` goes from 0 to 1 over the training."""
    cooling = settings.last_temperature - settings.first_temperature
    temperature = settings.first_temperature + progress * cooling
    log_p = torch.log_softmax(logits / temperature, dim=0)  # Eq. 5
    indices, mass = truncate(log_p.exp(), example, settings.frames)
    entropy = -(log_p.exp() * log_p).sum()
    loss = settings.l1_weight * mass.sum() - settings.entropy_weight * (1 - progress) * entropy
    if not settings.caption_loss:
        return loss

    def caption_loss(weights: Tensor) -> Tensor:
        losses = captioner.token_losses(
            example.video, indices, example.caption, weights / weights.sum()
        )
        return losses.sum().cpu()

    return loss + caption_loss(mass) - caption_loss(torch.ones_like(mass))  # Eq. 9


@torch.no_grad()
def validation_loss(
    logits: Tensor, example: TrainingExample, captioner: Captioner, settings: TrainingConfig
) -> float:
    """Return Eq. 8 a token, always at the last temperature so that epochs can be compared."""
    p = torch.softmax(logits / settings.last_temperature, dim=0)
    indices, mass = truncate(p, example, settings.frames)
    losses = captioner.token_losses(example.video, indices, example.caption, mass / mass.sum())
    return float(losses.mean())


def truncate(p: Tensor, example: TrainingExample, count: int) -> tuple[list[int], Tensor]:
    """Return the likeliest frames in display order, and their shares of `p`."""
    places = p.topk(min(count, len(p))).indices.sort().values
    return example.candidates[places.numpy()].tolist(), p[places]
