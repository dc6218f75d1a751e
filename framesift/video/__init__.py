"""Frames, true times and thumbnails in; H.264 out. The only code that knows PyAV."""

from .container import VIDEO_SUFFIXES, find_videos
from .file import VideoFile
from .limits import NO_LIMITS, Limits
from .memory import FramesInMemory
from .pixels import Pixels, Size, fit_area
from .sketch import Sketch
from .source import Frame, Header, Source
from .timeline import Indices, Seconds, Timeline, usual_interval
from .writer import write_h264

__all__ = [
    "NO_LIMITS",
    "VIDEO_SUFFIXES",
    "Frame",
    "FramesInMemory",
    "Header",
    "Indices",
    "Limits",
    "Pixels",
    "Seconds",
    "Size",
    "Sketch",
    "Source",
    "Timeline",
    "VideoFile",
    "find_videos",
    "fit_area",
    "usual_interval",
    "write_h264",
]
