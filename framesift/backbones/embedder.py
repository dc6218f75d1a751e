"""The one door to a backbone's network. Only picklable CPU data passes through it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..video import Pixels, Size
from .catalogue import HSV, NETWORKS
from .vectors import Features


def embed(backbone: str, inputs: Pixels | list[str]) -> Features:
    """Return a unit vector for each input, loading the network on the first call.

    Args:
        backbone: A listed name, a timm or open_clip model, or a folder that holds one.
        inputs: A batch of uint8 RGB frames of the backbone's `input_size`, or a list of texts.

    Raises:
        InputError: The backbone is unknown, or is given texts and reads none.
        ModelError: Its network cannot be loaded, or runs out of memory.
    """
    from .networks import load_network

    network = load_network(backbone)
    if isinstance(inputs, list):
        return network.embed_texts(inputs)
    return network.embed_frames(inputs)


def warm_up(backbone: str) -> None:
    """Load a backbone's network now, if it has one. It raises what `embed` does."""
    if backbone != HSV:
        from .networks import load_network

        load_network(backbone)


def input_size(backbone: str) -> Size:
    """Return the width and height at which a backbone takes frames. An unlisted one is loaded."""
    if backbone in NETWORKS:
        return NETWORKS[backbone].size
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

        width, height = size
        batch_bytes = self.batch_bytes or local_batch_bytes()
        return max(1, batch_bytes // (width * height * 3))
