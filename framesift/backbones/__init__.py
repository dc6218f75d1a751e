"""The networks that samplers run. Torch is imported only when one is used.

A backbone turns a frame, and perhaps a text, into a unit vector. TransNet scores transitions.
"""

from .catalog import (
    BACKBONES,
    HSV,
    NETWORKS,
    SIGLIP,
    TRANSNET,
    TRANSNET_WINDOW,
    Backbone,
    may_be_backbone,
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
    "may_be_backbone",
    "may_read_text",
    "normalize",
    "warm_up",
    "weights_source",
]
