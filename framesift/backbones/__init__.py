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
    weights_source,
)
from .embedder import Embedder, embed, input_size, warm_up
from .hsv import hsv_histograms
from .vectors import Features, max_similarity, normalize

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
    "embed",
    "hsv_histograms",
    "input_size",
    "max_similarity",
    "may_read_text",
    "normalize",
    "warm_up",
    "weights_source",
]
