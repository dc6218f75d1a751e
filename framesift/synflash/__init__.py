"""SynFlash: hide a picture in a video, and build a benchmark of such videos."""

from .benchmark import build_benchmark
from .hiding import hide
from .inserts import Hidden
from .kinds import KINDS
from .library import Library
from .patterns import PATTERNS

__all__ = ["KINDS", "PATTERNS", "Hidden", "Library", "build_benchmark", "hide"]
