"""Frames in, unit vectors out. Only `networks` imports torch, and only when one is used."""

from .catalogue import BACKBONES, HSV, Backbone, Features, model_of, unit_length
from .embedder import Embedder, embed, input_size, warm_up
from .hsv import hsv_histograms

__all__ = [
    "BACKBONES",
    "HSV",
    "Backbone",
    "Embedder",
    "Features",
    "embed",
    "hsv_histograms",
    "input_size",
    "model_of",
    "unit_length",
    "warm_up",
]
