"""Pick the frames that a vision-language model should see."""

from .analysis import Video
from .backbones import BACKBONES
from .errors import FramesiftError, InputError, ModelError, VideoError
from .events import find_events
from .examples import example
from .selection import Selection, select
from .selectors import SAMPLERS
from .vlm import Answer, ask, caption

__all__ = [
    "BACKBONES",
    "SAMPLERS",
    "Answer",
    "FramesiftError",
    "InputError",
    "ModelError",
    "Selection",
    "Video",
    "VideoError",
    "ask",
    "caption",
    "example",
    "find_events",
    "select",
]
