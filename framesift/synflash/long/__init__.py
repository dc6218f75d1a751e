"""The long kinds of video: minutes of lectures, edits and fixed cameras, and flashes in them."""

from .footage import Footage
from .kinds import LONG_KINDS, draw_long_video

__all__ = ["LONG_KINDS", "Footage", "draw_long_video"]
