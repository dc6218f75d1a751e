"""What is worked out from a video, each thing once: its scan and its features."""

from .scan import Scan
from .transients import Box, Transient
from .video import Video

__all__ = ["Box", "Scan", "Transient", "Video"]
