"""What is worked out from a video, each thing once: its scan, its outline and its features."""

from .boxes import Box
from .events.detection import Detection
from .outline import Outline
from .scan import Scan
from .video import Video

__all__ = ["Box", "Detection", "Outline", "Scan", "Video"]
