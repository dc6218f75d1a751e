"""A video on the page, with the files made from it."""

import secrets
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..analysis import Video
from ..backbones import Embedder
from ..errors import VideoError
from ..video import fit_area, write_h264
from .jobs import Job, Stopped, wait_for
from .stills import Stills

PREVIEW_PIXELS = 854 * 480
DRAWING_SECONDS = 0.4  # for the quick rows to reach the browser before slow work takes every core
BROWSER_FORMATS = {
    ("mov", "h264"): ".mp4",
    ("matroska", "vp8"): ".webm",
    ("matroska", "vp9"): ".webm",
}


def new_folder(parent: Path) -> Path:
    """Make a folder whose name cannot be guessed: anyone who knows a path can fetch it."""
    folder = parent / secrets.token_hex(16)
    folder.mkdir()
    return folder


def link(source: Path, target: Path) -> Path:
    """Give a file a second name, without a copy if the disk allows."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
    return target


class Clip:
    """Owns `folder`, and reads the video at once. `hidden` holds the frames of each known flash."""

    def __init__(
        self,
        path: Path,
        folder: Path,
        embedder: Embedder,
        *,
        hidden: Sequence[range] = (),
        original: "Clip | None" = None,
    ) -> None:
        self.path, self.folder, self.hidden, self.original = path, folder, hidden, original
        self.video = Video(path, embedder=embedder)
        self.stills = Stills(self.video, new_folder(folder))
        self.scan_seconds = 0.0
        self.backbone_seconds: dict[str, float] = defaultdict(float)
        self.approved_backbones: set[str] = set()  # slow ones that the visitor has agreed to
        self.first_rows_shown = threading.Event()
        self.playable = self._as_browsers_play_it()
        self.preview: Job[None] | None = None
        self._fetching_ahead: Job[None] | None = None  # not among `jobs`: nobody waits for it
        self.reading = Job(self._read)
        if self.playable is None:
            self.make_preview()

    @property
    def is_read(self) -> bool:
        return self.reading.state == "done"

    @property
    def jobs(self) -> list[Job[None]]:
        return [job for job in (self.reading, self.preview) if job]

    @property
    def flash_times(self) -> list[float]:
        return [self.middle_of(frames[len(frames) // 2]) for frames in self.hidden]

    def wait_until_read(self) -> None:
        """Wait inside a job, which shares the reading's fate."""
        reading = self.reading
        reading.follow()
        if reading.state == "stopped":
            raise Stopped
        if reading.error:
            raise VideoError(reading.error)

    def wait_for_first_rows(self) -> None:
        wait_for(self.first_rows_shown, "Waiting for the rows")
        time.sleep(DRAWING_SECONDS)

    def resume(self) -> None:
        """Start again whatever was stopped."""
        if self.reading.state == "stopped":
            self.reading = Job(self._read)
        if self.preview and self.preview.state == "stopped":
            self.make_preview()

    def make_preview(self) -> None:
        """Give the player an H.264 copy. The analysis goes on using the original."""
        self.playable, self.preview = None, Job(self._write_preview)

    def fetch_ahead(self) -> None:
        """Use a lull to fetch the pictures that a new budget may need."""
        if self._fetching_ahead is None or self._fetching_ahead.state == "stopped":
            self._fetching_ahead = Job(self.stills.fetch_ahead)

    def middle_of(self, index: int) -> float:
        """Return the time to seek to. At a frame's start, rounding may show the one before."""
        return float(self.video.timeline.edges[index : index + 2].mean())

    def is_hidden(self, index: int) -> bool:
        return any(index in frames for frames in self.hidden)

    def stop(self) -> None:
        for job in filter(None, (*self.jobs, self._fetching_ahead)):
            job.stop()

    def delete(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self) -> None:
        start = time.perf_counter()
        self.video.scan()
        self.scan_seconds = time.perf_counter() - start

    def _as_browsers_play_it(self) -> Path | None:
        header = self.video.header
        suffix = BROWSER_FORMATS.get((header.container, header.codec))
        if suffix is None or header.pixel_format not in ("yuv420p", "yuvj420p"):
            return None
        with closing(self.video.source.frames()) as frames:
            starts_at_zero = abs(next(frames).clock_seconds) < 1e-3
        # A player keeps the file's own clock, so any other start would put every seek out.
        if not starts_at_zero or header.seconds is None:
            return None
        return link(self.path, new_folder(self.folder) / f"video{suffix}")

    def _write_preview(self) -> None:
        self.wait_until_read()
        self.wait_for_first_rows()
        path = new_folder(self.folder) / "preview.mp4"
        size = fit_area(self.video.header.size, PREVIEW_PIXELS)
        with closing(self.video.source.frames()) as frames:
            pictures = (frame.pixels(size) for frame in frames)
            write_h264(path, pictures, self.video.timeline, size=size, preset="ultrafast", crf=26)
        self.playable = path
