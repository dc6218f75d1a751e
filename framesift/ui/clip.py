"""A video on the page, with the files made from it."""

import math
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from ..analysis import Video
from ..backbones import TRANSNET, Embedder, input_size
from ..errors import VideoError
from ..selection import Budget, Selection, select
from ..selectors import Sampler
from ..video import fit_area, write_h264
from .jobs import Job, Stopped, wait_for
from .metering import MeteredSource
from .pace import Pace
from .room import Holder, Room
from .stills import Stills
from .storage import delete_folder, link, new_folder

PREVIEW_PIXELS = 854 * 480
DRAWING_SECONDS = 0.4  # for the quick rows to reach the browser before slow work takes every core
BROWSER_FORMATS = {
    ("mov", "h264"): ".mp4",
    ("matroska", "vp8"): ".webm",
    ("matroska", "vp9"): ".webm",
}


# What a frame costs, at about the most.
SCAN_BYTES = 2048
FEATURE_BYTES = 2048 * 4  # ResNet-50's vectors are the longest
SCORE_BYTES = 4
PREVIEW_BYTES = 10_000
BATCHES_AT_ONCE = 3  # of ZeroGPU's large ones: a batch, its copy as one array, and the next
FIXED_COST_PIXELS = 200_000  # the work on a frame of any size, as the pixels that cost the same

SCANNING = Pace(guess=2e-9)  # seconds for each unit of `Clip.work`
REWRITING = Pace(guess=1.5e-8)


class Clip:
    """Owns `folder`, and reads the video at once. `hidden` holds the frames of each known flash."""

    def __init__(
        self,
        path: Path,
        folder: Path,
        embedder: Embedder,
        room: Room,
        *,
        hidden: Sequence[range] = (),
        original: "Clip | None" = None,
    ) -> None:
        self.path, self.folder, self.hidden, self.original = path, folder, hidden, original
        self.room = room
        self.example: str | None = None  # its name, if it is one of the examples
        self.video = Video(path, embedder=embedder, limits=room.limits.for_video)
        self.video.source = MeteredSource(self.video.source, room)
        self.stills = Stills(self.video, new_folder(folder))
        self.scan_seconds = 0.0
        self.network_seconds: dict[str, float] = defaultdict(float)
        self.approved_networks: set[str] = set()  # slow ones that the visitor has agreed to
        self.frames_asked_about: dict[str, set[int]] = defaultdict(set)  # by the model's name
        self.first_rows_shown = threading.Event()
        self.playable = self._as_browsers_play_it()
        self.preview: Job[None] | None = None
        self._fetching_ahead: Job[None] | None = None  # not among `jobs`: nobody waits for it
        self._holders: dict[str, Holder] = defaultdict(Holder)  # the scan and each network
        self._passes_made: set[tuple[str | None, int]] = set()
        self.reading = Job(self._read)

    @property
    def is_read(self) -> bool:
        return self.reading.state == "done"

    @property
    def jobs(self) -> list[Job[None]]:
        return [job for job in (self.reading, self.preview) if job]

    @property
    def flash_times(self) -> list[float]:
        return [self.middle_of(frames[len(frames) // 2]) for frames in self.hidden]

    @property
    def work(self) -> int:
        """The size of one pass over it, in pixels. Nothing, if the file gives no length."""
        width, height = self.video.header.size
        frames = len(self.video.timeline) if self.is_read else self.video.header.frames or 0
        return frames * (width * height + FIXED_COST_PIXELS)

    def check_budget(self, budget: Budget) -> None:
        """Refuse too many frames. Until the video has been read, its header is believed."""
        if self.is_read:
            self.room.limits.check_k(budget.frames_in(self.video.timeline))
        elif (header := self.video.header).seconds and header.frames:
            self.room.limits.check_k(min(budget.frames_for(header.seconds), header.frames))

    def frames_missing(self, sampler: Sampler, budget: Budget) -> int:
        """Return about the most frames that a sampler has yet to send through a network."""
        network, wanted = needed = self._pass_for(sampler, budget)
        if network is None or (needed in self._passes_made and wanted < len(self.video.timeline)):
            return 0
        return min(wanted, int((~self.video.feature_store(network).known).sum()))

    def select(self, sampler: Sampler, budget: Budget) -> Selection:
        """Pick frames, if there is room to keep their features."""
        batch_bytes = 0
        if (network := sampler.network_name) and (missing := self.frames_missing(sampler, budget)):
            store = self.video.feature_store(network)
            each = SCORE_BYTES if network == TRANSNET else FEATURE_BYTES
            self.room.hold_memory(self._holders[network], (missing + int(store.known.sum())) * each)
            frame_bytes = 3 * math.prod(input_size(network))
            batch_bytes = min(missing * frame_bytes, self.video.embedder.batch_bytes or 0)
        with self.room.using_memory(BATCHES_AT_ONCE * batch_bytes):
            selection = select(self.video, **asdict(budget), sampler=sampler)
        self._passes_made.add(self._pass_for(sampler, budget))
        return selection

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
        """Start whatever was stopped, and the preview if the player needs one."""
        if self.reading.state == "stopped":
            self.read_again()
        if self.playable is None and (self.preview is None or self.preview.state == "stopped"):
            self.make_preview()

    def read_again(self) -> None:
        self.reading = Job(self._read)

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
        self._holders.clear()
        delete_folder(self.folder)

    def _pass_for(self, sampler: Sampler, budget: Budget) -> tuple[str | None, int]:
        """Name a network's pass. Samplers that want as many frames want the same even ones."""
        k = budget.frames_in(self.video.timeline)
        return sampler.network_name, sampler.frames_to_embed(self.video, k)

    def _read(self) -> None:
        holder, start = self._holders["scan"], time.perf_counter()
        self.room.hold_memory(holder, (self.video.header.frames or 0) * SCAN_BYTES)
        self.video.scan()
        self.room.hold_memory(holder, len(self.video.timeline) * SCAN_BYTES)
        self.scan_seconds = time.perf_counter() - start
        SCANNING.record(self.work, self.scan_seconds)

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
        self.room.take_disk(len(self.video.timeline) * PREVIEW_BYTES)
        path = new_folder(self.folder) / "preview.mp4"
        size = fit_area(self.video.header.size, PREVIEW_PIXELS)
        with closing(self.video.source.frames()) as frames:
            write_h264(path, frames, self.video.timeline, size=size, preset="ultrafast", crf=26)
        self.playable = path


def open_clip(
    source: Path,
    name: str,
    parent: Path,
    embedder: Embedder,
    room: Room,
    hidden: Sequence[range] = (),
) -> Clip:
    """Link a file into a new folder of its own under `parent`, and start to read it."""
    folder = new_folder(parent)
    try:
        # No address leads to this folder: a video named x.html would be served as a page.
        path = link(source, new_folder(folder) / name)
        return Clip(path, folder, embedder, room, hidden=hidden)
    except Exception:
        shutil.rmtree(folder)
        raise
