"""A user's own module of samplers. The fixture `own_module` writes it to a file."""

import sys

from framesift import SAMPLERS

MODULE = """
from dataclasses import dataclass
from framesift.selectors import Choice, Pick, Sampler, Uniform, option

@dataclass(frozen=True, kw_only=True)
class Opening(Sampler):
    name, title, source, description = "opening", "Opening", "Mine", "Takes the first frames."
    step: int = option(1, "Frames from one pick to the next", 0, 99)

    def choose(self, video, k):
        return Choice([Pick(self.step * n, "early", "opening") for n in range(k)])

class Namesake(Uniform):
    pass

class Nameless(Sampler):
    pass

class Short(Opening):
    name = "short"

    def choose(self, video, k):
        return super().choose(video, k - 1)
"""


def forget_own_module():
    """Leave things as a new process would find them."""
    sys.modules.pop("mine", None)
    for name in "opening", "short":
        SAMPLERS.pop(name, None)
