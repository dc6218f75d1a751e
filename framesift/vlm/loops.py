"""Noticing an answer that has fallen into a loop, as greedy decoding often does in small models."""

import re

FEWEST_REPEATS = 4
FEWEST_LETTERS = 60  # so that "ha ha ha ha" and 1,000,000,000,000 are no loops

_LIST_NUMBER = re.compile(r"^\s*\d+[.)](?=\s|$)", re.MULTILINE)


def is_looping(text: str, frames: int) -> bool:
    """Say whether a text ends in the same words over and over, apart from the numbers of a list.

    An answer may rightly say the same of each of its `frames`, so a loop has more repeats.
    """
    letters = re.sub(r"[\W_]+", "", _LIST_NUMBER.sub("", text))
    repeats = max(FEWEST_REPEATS, frames + 1)
    for period in range(1, len(letters) // repeats + 1):
        length = max(period * repeats, FEWEST_LETTERS)
        tail = letters[-length:]
        if len(tail) == length and tail[period:] == tail[:-period]:
            return True
    return False
