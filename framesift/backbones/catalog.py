"""The networks that have a short name."""

import os
from dataclasses import dataclass

from ..video import Size


@dataclass(frozen=True)
class Network:
    """Weights on the Hugging Face Hub, and the size that a whole frame is squashed to for them."""

    title: str
    model: str
    size: Size


@dataclass(frozen=True)
class Backbone:
    """A way to describe a frame by a vector."""

    title: str
    description: str
    model: str | None = None  # on the Hugging Face Hub; None needs no network
    size: Size = (224, 224)  # that the whole frame is squashed to
    reads_text: bool = False


HSV = "hsv"
SIGLIP = "siglip"
LONGCLIP = "longclip"
TRANSNET = "transnet"

BACKBONES = {
    HSV: Backbone("Colour histogram", "Colours alone. Free, but blind to shape."),
    "resnet18": Backbone(
        "ResNet-18",
        "A small network on small frames: the quick one.",
        "timm/resnet18.a1_in1k",
        (128, 128),
    ),
    "resnet50": Backbone("ResNet-50", "The InfoShot paper's choice.", "timm/resnet50.a1_in1k"),
    SIGLIP: Backbone(
        "SigLIP", "Knows text as well as pictures. Slow.", "timm/ViT-B-16-SigLIP", reads_text=True
    ),
    LONGCLIP: Backbone(
        "Long-CLIP",
        "The LFS paper's choice. Reads long text. Slowest.",
        "zer0int/LongCLIP-L-Diffusers",
        reads_text=True,
    ),
}

NETWORKS = {
    name: Network(backbone.title, backbone.model, backbone.size)
    for name, backbone in BACKBONES.items()
    if backbone.model
}
# TransNet is a network but no backbone: it gives a frame a score, and needs its neighbours for it.
NETWORKS[TRANSNET] = Network("TransNet V2", "Sn4kehead/TransNetV2", (48, 27))
TRANSNET_WINDOW = 100  # frames that it sees at once, of which it scores the middle half


def weights_setting(network: str) -> str:
    """Name the environment variable that points a listed network at a local copy."""
    return f"FRAMESIFT_{network.upper()}_WEIGHTS"


def weights_source(network: str) -> str | None:
    """Return the model, folder or file that a name stands for. The histogram has none."""
    if network == HSV:
        return None
    if network in NETWORKS:
        return os.environ.get(weights_setting(network)) or NETWORKS[network].model
    return network


def may_be_backbone(name: str) -> bool:
    """Say whether frames can be embedded with it. An unlisted model tells only once loaded."""
    return name in BACKBONES or name not in NETWORKS


def may_read_text(backbone: str) -> bool:
    """Say whether a query can be tried on it. An unlisted model tells only once it is loaded."""
    if backbone in BACKBONES:
        return BACKBONES[backbone].reads_text
    return may_be_backbone(backbone)
