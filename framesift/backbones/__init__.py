"""Frames in, unit vectors out. Torch is imported only when a network is used."""

from .catalogue import (
    BACKBONES,
    HSV,
    NETWORKS,
    SIGLIP,
    TRANSNET,
    TRANSNET_WINDOW,
    Backbone,
    may_read_text,
    model_of,
)
from .embedder import Embedder, embed, input_size, warm_up
from .hsv import hsv_histograms
from .vectors import Features, best_likeness, unit_length

__all__ = [
    "BACKBONES",
    "HSV",
    "NETWORKS",
    "SIGLIP",
    "TRANSNET",
    "TRANSNET_WINDOW",
    "Backbone",
    "Embedder",
    "Features",
    "best_likeness",
    "embed",
    "hsv_histograms",
    "input_size",
    "may_read_text",
    "model_of",
    "unit_length",
    "warm_up",
]
