"""What the browser's player plays. The analysis always uses the original."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...analysis import Video
from ...video import fit_area, write_h264
from ..resources import costs
from ..resources.jobs import BackgroundJob
from ..resources.pool import ResourcePool
from ..resources.storage import link, new_folder

PREVIEW_PIXELS = 854 * 480
BROWSER_PIXEL_FORMATS = "yuv420p", "yuvj420p"
BROWSER_SUFFIXES = {  # by container and codec
    ("mov", "h264"): ".mp4",
    ("matroska", "vp8"): ".webm",
    ("matroska", "vp9"): ".webm",
}


class Preview:
    """The original file if browsers play it, or else a small H.264 copy.

    Attributes:
        path: The file to play, or None until there is one.
        job: The writing of the copy, once that has been started.
    """

    def __init__(self, video: Video, original: Path, folder: Path, pool: ResourcePool) -> None:
        self.path: Path | None = None
        self.job: BackgroundJob[None] | None = None
        self._video = video
        self._folder = folder
        self._pool = pool
        suffix = _browser_suffix(video)
        if suffix:
            self.path = link(original, new_folder(folder) / f"video{suffix}")

    @property
    def is_due(self) -> bool:
        """Whether a copy is needed, and was never started or has been stopped."""
        return self.path is None and (self.job is None or self.job.state == "stopped")

    def start_copy(self, wait_for_turn: Callable[[], None]) -> None:
        """Write a copy in the background, once `wait_for_turn` has returned."""

        def work() -> None:
            wait_for_turn()
            self.path = self._write_copy()

        self.path = None
        self.job = BackgroundJob(work)

    def _write_copy(self) -> Path:
        timeline = self._video.timeline
        size = fit_area(self._video.header.size, PREVIEW_PIXELS)
        self._pool.reserve_disk(len(timeline) * costs.PREVIEW_BYTES_PER_FRAME)
        path = new_folder(self._folder) / "preview.mp4"
        with (
            self._pool.reserving_memory(costs.encoding(size)),
            closing(self._video.source.frames()) as frames,
        ):
            write_h264(path, frames, timeline, size=size, preset="ultrafast", crf=26)
        return path


def _browser_suffix(video: Video) -> str | None:
    """Return the suffix under which browsers play the file and seek in it truly, if they do."""
    header = video.header
    suffix = BROWSER_SUFFIXES.get((header.container, header.codec))
    if suffix is None or header.pixel_format not in BROWSER_PIXEL_FORMATS or header.seconds is None:
        return None
    if header.has_hidden_start:  # Firefox shows those frames, so every seek falls short
        return None
    with closing(video.source.frames()) as frames:
        first_seconds = next(frames).pts_seconds
    # A player keeps the file's own clock, so any start but 0 would put every seek out.
    return suffix if abs(first_seconds) < 1e-3 else None
