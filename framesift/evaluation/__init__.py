"""Data sets, metrics and the runner that compares samplers on them."""

from .data import Item, read_items
from .metrics import distortion
from .results import Plan, Run
from .runner import evaluate
from .summary import Scores

__all__ = ["Item", "Plan", "Run", "Scores", "distortion", "evaluate", "read_items"]
