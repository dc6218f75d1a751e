"""The one door to a backbone's network. Only picklable CPU data passes through it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..video import Pixels, Size
from .catalogue import HSV, NETWORKS
from .vectors import Features


def embed(backbone: str, inputs: Pixels | list[str]) -> Features:
    """Embed a batch of uint8 frames of the backbone's `input_size`, or a list of texts."""
    from .networks import load_network

    network = load_network(backbone)
    return network.embed_texts(inputs) if isinstance(inputs, list) else network.embed_frames(inputs)


def warm_up(backbone: str) -> None:
    """Load a backbone's network now, if it has one, in place of at its first use."""
    if backbone != HSV:
        from .networks import load_network

        load_network(backbone)


def input_size(backbone: str) -> Size:
    """Return the size at which a backbone takes frames."""
    if listed := NETWORKS.get(backbone):
        return listed.size
    from .networks import load_network

    return load_network(backbone).size


@dataclass(frozen=True)
class Embedder:
    """How a `Video` reaches its networks. Replace it to run them elsewhere, as ZeroGPU must."""

    embed: Callable[[str, Pixels | list[str]], Features] = embed
    batch_bytes: int | None = None  # of frames in one call; None suits the local device

    def batch_frames(self, size: Size) -> int:
        """Return how many frames of this size to send in one call."""
        from .encoder import local_batch_bytes

        return max(1, (self.batch_bytes or local_batch_bytes()) // (size[0] * size[1] * 3))
