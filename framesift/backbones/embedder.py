"""The one way to run a sampler's network. Only picklable CPU data passes through it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..video import Pixels, Size
from .catalog import HSV, NETWORKS, TRANSNET
from .vectors import Features


def embed(network: str, inputs: Pixels | list[str]) -> Features:
    """Run a network on a batch, loading it on the first call.

    Args:
        network: A listed name, a timm or open_clip model, or a folder that holds one.
        inputs: A batch of uint8 RGB frames of the network's `input_size`, or a list of texts.

    Returns:
        From a backbone, a unit vector for each input. From TransNet, a column of scores.

    Raises:
        InputError: The network is unknown, or is given texts and reads none.
        ModelError: It cannot be loaded, or runs out of memory.
    """
    from .networks import get_encoder, get_transnet

    if isinstance(inputs, list):
        return get_encoder(network).embed_texts(inputs)
    if network == TRANSNET:
        return get_transnet().score_frames(inputs)
    return get_encoder(network).embed_frames(inputs)


def warm_up(network: str) -> None:
    """Load a network now. The histogram has none to load. It raises what `embed` does."""
    if network == HSV:
        return
    from .networks import get_encoder, get_transnet

    if network == TRANSNET:
        get_transnet()
    else:
        get_encoder(network)


def input_size(network: str) -> Size:
    """Return the width and height at which a network takes frames. An unlisted one is loaded."""
    if network in NETWORKS:
        return NETWORKS[network].size
    from .networks import get_encoder

    return get_encoder(network).size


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
