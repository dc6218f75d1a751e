"""What is worked out from a video, each thing once: its scan and its features."""

from .evidence import Box, Transient
from .scan import Scan
from .video import Video

__all__ = ["Box", "Scan", "Transient", "Video"]
