"""Data sets, metrics and the runner that compares samplers on them."""

from ..runs import Run
from .data import DataError, read_items
from .items import Item, Question
from .metrics import distortion
from .plan import PerThing, Plan
from .qa import QAModels
from .rates import Difference, Rate
from .runner import evaluate
from .summary import SamplerResults

__all__ = [
    "DataError",
    "Difference",
    "Item",
    "PerThing",
    "Plan",
    "QAModels",
    "Question",
    "Rate",
    "Run",
    "SamplerResults",
    "distortion",
    "evaluate",
    "read_items",
]
