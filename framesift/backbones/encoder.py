"""Running a network that turns pictures, and perhaps texts, into unit vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from ..devices import fast_dtype, find_device, turn_to_use
from ..errors import InputError, ModelError
from ..video import Pixels, Size
from .vectors import Features, normalize


def place(model: nn.Module) -> nn.Module:
    """Freeze a model, and put it on this machine's device in its quickest precision."""
    device = find_device()
    model = model.eval().requires_grad_(False).to(fast_dtype(device))
    with turn_to_use(device):
        return model.to(device)


def local_batch_bytes() -> int:
    """Return the bytes of frames to run at once: 8 or 128 frames of 224 px."""
    frames = 8 if find_device().type == "cpu" else 128
    return frames * 224 * 224 * 3


@dataclass(frozen=True)
class TextEncoder:
    """A tokenizer that cuts what is too long, and the network that reads its tokens."""

    tokenize: Callable[[str], torch.Tensor]
    encode: Callable[[torch.Tensor], torch.Tensor]

    def embed(self, text: str) -> Features:
        """Return a text's unit vector. One that is too long gives the mean of its parts'."""
        parts = [self.encode(self.tokenize(part))[0] for part in self._parts(text)]
        vectors = normalize(torch.stack(parts).float().cpu().numpy())
        return np.asarray(normalize(vectors.mean(axis=0, keepdims=True))[0])

    def _parts(self, text: str) -> list[str]:
        """Halve a text, between words if it has any, until a word more would still be read."""
        if len(text) < 2 or not torch.equal(self.tokenize(text), self.tokenize(text + " a")):
            return [text]
        middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
        return self._parts(text[:middle]) + self._parts(text[middle:])


@dataclass
class Encoder:
    """A picture encoder, with the text encoder that shares its space if it has one."""

    name: str
    pictures: nn.Module
    size: Size
    mean: tuple[float, ...]
    std: tuple[float, ...]
    texts: TextEncoder | None = None

    @torch.inference_mode()
    def embed_frames(self, frames: Pixels) -> Features:
        """Return a unit vector for each frame, or raise a ModelError if memory runs out."""
        device = next(self.pictures.parameters()).device
        batches = torch.from_numpy(frames).split(max(1, local_batch_bytes() // frames[0].nbytes))
        try:
            with turn_to_use(device):
                vectors = torch.cat([self.pictures(self._normalise(batch)) for batch in batches])
                vectors = vectors.float().cpu()
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name} ran out of memory; choose a smaller backbone") from error
        return normalize(vectors.numpy())

    @torch.inference_mode()
    def embed_texts(self, texts: list[str]) -> Features:
        """Return a unit vector for each text, or raise an InputError if it reads none."""
        if self.texts is None:
            raise InputError(f"backbone must read text, as siglip does; {self.name!r} does not")
        return np.array([self.texts.embed(text) for text in texts])

    def _normalise(self, frames: torch.Tensor) -> torch.Tensor:
        """Map uint8 (frame, row, column, channel) to the network's input, on its device."""
        weight = next(self.pictures.parameters())
        mean = 255 * torch.tensor(self.mean, device=weight.device)
        std = 255 * torch.tensor(self.std, device=weight.device)
        normalised = (frames.to(weight.device) - mean) / std
        # Permuting leaves the channels last in memory, the layout that convolutions want.
        return normalised.permute(0, 3, 1, 2).to(weight.dtype)
