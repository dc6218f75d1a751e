"""Data sets, metrics and the runner that compares samplers on them."""

from .data import DataError, read_items
from .examiner import Examiner
from .items import Item, Question
from .metrics import distortion
from .plan import PerThing, Plan
from .rates import Difference, Rate
from .results import Run
from .runner import evaluate
from .summary import Scores

__all__ = [
    "DataError",
    "Difference",
    "Examiner",
    "Item",
    "PerThing",
    "Plan",
    "Question",
    "Rate",
    "Run",
    "Scores",
    "distortion",
    "evaluate",
    "read_items",
]
