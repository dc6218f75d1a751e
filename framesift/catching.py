"""The one rule for whether picks caught something brief."""

from collections.abc import Iterable


def is_caught(first: float, last: float, picks: Iterable[float]) -> bool:
    """Say whether any pick lies from `first` to `last`, both included.

    All three are in one unit: frame numbers, or seconds.
    """
    return any(first <= pick <= last for pick in picks)
