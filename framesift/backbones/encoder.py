"""Running a network that turns pictures, and perhaps texts, into unit vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

from ..devices import fast_dtype, find_device
from ..errors import InputError, ModelError
from ..video import Pixels, Size
from .vectors import Features, unit_length


def place(model: nn.Module) -> nn.Module:
    """Freeze a model, and put it on this machine's device in its quickest precision."""
    device = find_device()
    return model.eval().requires_grad_(False).to(fast_dtype(device)).to(device)


def local_batch_bytes() -> int:
    """Return the bytes of frames to run at once: 8 or 128 frames of 224 px."""
    return (8 if find_device().type == "cpu" else 128) * 224 * 224 * 3


@dataclass
class Encoder:
    """A picture encoder, with the text encoder that shares its space if it has one."""

    name: str
    pictures: nn.Module
    size: Size
    mean: tuple[float, ...]
    std: tuple[float, ...]
    encode_texts: Callable[[list[str]], torch.Tensor] | None = None

    @torch.inference_mode()
    def embed_frames(self, frames: Pixels) -> Features:
        weight = next(self.pictures.parameters())
        mean, std = (255 * torch.tensor(v, device=weight.device) for v in (self.mean, self.std))
        batches = torch.from_numpy(frames).split(max(1, local_batch_bytes() // frames[0].nbytes))
        try:
            # Permuting leaves the channels last in memory, the layout that convolutions want.
            inputs = (((b.to(weight.device) - mean) / std).permute(0, 3, 1, 2) for b in batches)
            vectors = torch.cat([self.pictures(batch.to(weight.dtype)) for batch in inputs])
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name} ran out of memory; choose a smaller backbone") from error
        return unit_length(vectors.float().cpu().numpy())

    @torch.inference_mode()
    def embed_texts(self, texts: list[str]) -> Features:
        if self.encode_texts is None:
            raise InputError(f"backbone must read text, as siglip does; {self.name!r} does not")
        return unit_length(self.encode_texts(texts).float().cpu().numpy())
