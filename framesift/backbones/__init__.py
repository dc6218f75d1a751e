"""Frames in, unit vectors out. Only `networks` imports torch, and only when one is used."""

from .catalogue import BACKBONES, HSV, Backbone, model_of
from .embedder import Embedder, embed, input_size, warm_up
from .hsv import hsv_histograms
from .vectors import Features, best_likeness, unit_length

__all__ = [
    "BACKBONES",
    "HSV",
    "Backbone",
    "Embedder",
    "Features",
    "best_likeness",
    "embed",
    "hsv_histograms",
    "input_size",
    "model_of",
    "unit_length",
    "warm_up",
]
