"""How LFS is trained. The defaults are those of section 3.5 of its paper."""

from dataclasses import dataclass, field, fields
from typing import Any

from ..backbones import SIGLIP
from ..selectors import option
from ..selectors.scores import CANDIDATE_FPS


def switch(without: str) -> Any:
    """Declare one of the ablations of Table 5."""
    return field(default=True, metadata={"without": without})


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """Everything that decides the weights, apart from the videos and the captioner."""

    backbone: str = SIGLIP
    fps: float = option(CANDIDATE_FPS, "candidates a second", 0.01, 60.0)
    frames: int = option(16, "frames that the captioner is given", 2, 256)
    hidden: int = option(128, "TSNet's width", 1, 4096)
    epochs: int = option(5, "passes over the videos", 1, 10_000)
    learning_rate: float = option(1e-4, "AdamW's learning rate", 0.0, 1.0)
    weight_decay: float = option(1e-4, "AdamW's weight decay", 0.0, 1.0)
    first_temperature: float = option(2.0, "temperature at the first step", 0.01, 100.0)
    last_temperature: float = option(1.0, "temperature at the last step", 0.01, 100.0)
    l1_weight: float = option(0.01, "weight of the L1 term", 0.0, 100.0)
    entropy_weight: float = option(0.01, "weight of the entropy term at the first step", 0.0, 100.0)
    validation_share: float = option(0.1, "share of the videos kept for validation", 0.0, 0.9)
    seed: int = option(0, "seed of the first weights, the split and the order", 0, 2**31)

    stratified: bool = switch("pick the K best frames anywhere, not the best of each segment")
    second_convolution: bool = switch("leave out TSNet's second convolution, H2")
    caption_loss: bool = switch("train on the two regularisers alone")
    gating: bool = switch("leave out the global gate")
    normalised: bool = switch("do not normalise the logits within a video")

    def __post_init__(self) -> None:
        for each in fields(self):
            if "option" in each.metadata:
                each.metadata["option"].checked(each.name, getattr(self, each.name))
