"""TSNet, section 3.2 of the LFS paper: from a video's frame embeddings to their importance."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...backbones import Features
from .checkpoint import Checkpoint, Design

EPSILON = 1e-6


class TSNet(nn.Module):
    """Maps (frame, feature) to a logit for each frame."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        hidden = design.hidden
        squeezed = max(hidden // 4, 1)

        def over_time(channels: int) -> nn.Conv1d:
            return nn.Conv1d(channels, hidden, 3, padding=1, padding_mode="replicate")

        self.conv1 = over_time(design.features)
        self.conv2 = over_time(hidden)
        self.head = nn.Conv1d(hidden, 1, 1)
        self.gate = nn.Sequential(
            nn.Linear(hidden, squeezed), nn.GELU(), nn.Linear(squeezed, hidden)
        )
        for parameter in self.gate[-1].parameters():
            nn.init.zeros_(parameter)  # so that the gate starts as the identity

    def forward(self, embeddings: Tensor) -> Tensor:
        # Unit vectors are scaled to entries of about 1, which torch's initial weights expect.
        h = functional.gelu(self.conv1(embeddings.T * math.sqrt(self.design.features)))
        if self.design.gating:
            h = h * (1 + self.design.alpha * torch.tanh(self.gate(h.mean(dim=1))))[:, None]
        if self.design.second_convolution:
            h = functional.gelu(self.conv2(h))
        s: Tensor = self.head(h)[0]
        if self.design.normalised:
            s = (s - s.mean()) / torch.sqrt(s.var(correction=0) + EPSILON)
        return s

    def weights(self) -> dict[str, Features]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}


@torch.inference_mode()
def importance(checkpoint: Checkpoint, embeddings: Features) -> Features:
    """Score a video's candidates with trained weights, on the CPU."""
    with torch.device("meta"):  # draws no initial weights
        network = TSNet(checkpoint.design)
    weights = {name: torch.tensor(array) for name, array in checkpoint.weights.items()}
    network.load_state_dict(weights, assign=True)
    scores: Features = network(torch.tensor(embeddings)).numpy()
    return scores
