"""Frames and true times in; H.264 out. The only code that knows PyAV."""

from .downscaling import Downscaled
from .file import VideoFile
from .folders import VIDEO_SUFFIXES, find_videos, why_no_videos
from .limits import NO_LIMITS, VideoLimits
from .memory import FramesInMemory
from .part import SourcePart
from .pixels import Pixels, Size, fit_area
from .source import Frame, Header, Source
from .time_range import WHOLE_VIDEO, TimeRange
from .timeline import Indices, Seconds, Timeline, median_interval
from .writer import write_h264

__all__ = [
    "NO_LIMITS",
    "VIDEO_SUFFIXES",
    "WHOLE_VIDEO",
    "Downscaled",
    "Frame",
    "FramesInMemory",
    "Header",
    "Indices",
    "Pixels",
    "Seconds",
    "Size",
    "Source",
    "SourcePart",
    "TimeRange",
    "Timeline",
    "VideoFile",
    "VideoLimits",
    "find_videos",
    "fit_area",
    "median_interval",
    "why_no_videos",
    "write_h264",
]
