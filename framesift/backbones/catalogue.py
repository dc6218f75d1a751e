"""The backbones that have a short name."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Backbone:
    """A way to describe a frame by a vector."""

    title: str
    description: str
    model: str | None = None  # on the Hugging Face Hub; None needs no network
    side: int = 224  # of the square that the whole frame is squashed to


HSV = "hsv"
BACKBONES = {
    HSV: Backbone("Colour histogram", "Colours alone. Free, but blind to shape."),
    "resnet18": Backbone(
        "ResNet-18", "A small network on small frames: the quick one.", "timm/resnet18.a1_in1k", 128
    ),
    "resnet50": Backbone("ResNet-50", "The InfoShot paper's choice.", "timm/resnet50.a1_in1k"),
    "siglip": Backbone("SigLIP", "Knows text as well as pictures. Slow.", "timm/ViT-B-16-SigLIP"),
}


def weights_setting(backbone: str) -> str:
    """Name the environment variable that points a listed backbone at a local folder."""
    return f"FRAMESIFT_{backbone.upper()}_WEIGHTS"


def model_of(backbone: str) -> str | None:
    """Return the model or folder that a backbone's name stands for."""
    listed = BACKBONES.get(backbone)
    return (os.environ.get(weights_setting(backbone)) or listed.model) if listed else backbone
