"""A video that is open on the server, with all that is made from it."""

import math
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...backbones import HSV, Embedder
from ...budget import Budget
from ...errors import VideoError
from ...selectors import Needs
from ...synflash import Hidden
from ...synflash.hiding import Flash
from ...video import TimeRange
from ..resources.jobs import BackgroundJob, Stopped
from ..resources.metered_video import MeteredVideo
from ..resources.pool import ResourcePool
from ..resources.rates import RateEstimator
from ..resources.storage import delete_folder, disk_name, link, new_folder
from .picker import Picker
from .preview import Preview
from .thumbnails import Thumbnails

FIXED_COST_PIXELS = 200_000  # the work on a frame of any size, as the pixels that cost the same

# Seconds for each of `Clip.pass_pixels`.
SCAN_RATE = RateEstimator(guess=2e-9)
REWRITE_RATE = RateEstimator(guess=1.5e-8)


class Clip:
    """An open video. It starts to read the file at once, in the job `reading`.

    Args:
        path: The video's file, inside `folder`.
        folder: Where its files are written. `delete` removes it.
        embedder: How it reaches the backbones.
        pool: Where its work reserves memory and disk.
        flashes: Those that are known to be hidden in it, in order of time.
        original: The clip of which this is a copy with more flashes.
        added: For each of `flashes` that the original lacks, what the visitor asked for.

    Raises:
        VideoError: The file is not a video, or its header is over the limits.
    """

    def __init__(
        self,
        path: Path,
        folder: Path,
        embedder: Embedder,
        pool: ResourcePool,
        *,
        flashes: Sequence[Hidden] = (),
        original: "Clip | None" = None,
        added: Mapping[Hidden, Flash[Path]] | None = None,
    ) -> None:
        self.path = path
        self.folder = folder
        self.pool = pool
        self.flashes = flashes
        self.original = original
        self.added = added or {}
        self.identity = folder.name  # shared with any earlier clip of the same video
        self.example: str | None = None  # its name, if it is one of the examples
        self.video = MeteredVideo(path, embedder, pool)
        self.picker = Picker(self.video, pool)
        self.thumbnails = Thumbnails(self.video, new_folder(folder))
        self.preview = Preview(self.video, path, folder, pool)
        self.frames_asked_about: dict[str, set[int]] = defaultdict(set)  # by the model's name
        self.scan_seconds = 0.0  # with the indexing, and the work of any scan that was stopped
        self._index_seconds = 0.0
        self._is_indexed = threading.Event()  # set only if the frames' times need no scan
        pool.track(self)
        self.reading = BackgroundJob(self._read)

    @property
    def as_opened(self) -> "Clip":
        """The clip that the visitor opened: its original if it is a copy, or else itself."""
        return self.original or self

    # Reading

    @property
    def is_read(self) -> bool:
        return self.reading.state == "done"

    @property
    def has_timeline(self) -> bool:
        return self._is_indexed.is_set() or self.is_read

    def read_again(self) -> None:
        """Go on, after a reading that was stopped or failed."""
        self.reading = BackgroundJob(self._read)

    def wait_until_read(self) -> None:
        """Wait inside a job, which is stopped if the reading is.

        Raises:
            VideoError: The reading failed.
        """
        reading = self.reading
        reading.follow()
        if reading.state == "stopped":
            raise Stopped
        if reading.error:
            raise VideoError(reading.error)

    def wait_until_ready_for(self, needs: Needs, time_range: TimeRange) -> None:
        """Like `wait_until_read`, but the frames' times may be enough.

        They are for a sampler that looks at no frame, and for a range, which is read by itself.
        """
        if not (time_range.is_whole and (needs.scan or needs.network)):
            self.reading.follow(until=self._is_indexed)
            if self._is_indexed.is_set():
                return
        self.wait_until_read()

    def _read(self) -> None:
        start = time.perf_counter()
        try:
            if not self._is_indexed.is_set() and self.video.source.quick_timeline is not None:
                self._index_seconds = time.perf_counter() - start
                self._is_indexed.set()
            self.video.scan()
        finally:
            self.scan_seconds += time.perf_counter() - start
        self.pool.require_memory()  # the header may have claimed too few frames, or none
        SCAN_RATE.record(self.pass_pixels, self.scan_seconds)

    # Costs

    @property
    def kept_bytes(self) -> int:
        """The memory of its scan, outline and features."""
        return self.video.kept_bytes + self.picker.feature_bytes

    @property
    def pass_pixels(self) -> int:
        """The size of one pass over it. 0 while its length is unknown."""
        header = self.video.header
        frames = len(self.video.timeline) if self.is_read else header.frames
        return (frames or 0) * (math.prod(header.size) + FIXED_COST_PIXELS)

    @property
    def timeline_seconds(self) -> float:
        """What the frames' times took to find. Where that needs decoding, the scan stands in."""
        return self._index_seconds if self._is_indexed.is_set() else self.scan_seconds

    @property
    def seconds_to_scan(self) -> float:
        return SCAN_RATE.seconds_for(self.pass_pixels)

    @property
    def seconds_to_rewrite(self) -> float:
        return REWRITE_RATE.seconds_for(self.pass_pixels)

    def check_budget(self, budget: Budget, time_range: TimeRange) -> None:
        """Raise an InputError for too many frames. Until it knows, its header is believed."""
        header = self.video.header
        if self.has_timeline:
            self.pool.limits.check_k(budget.frames_in(self.video.timeline, time_range))
        elif time_range.is_whole and header.seconds and header.frames:
            self.pool.limits.check_k(min(budget.frames_for(header.seconds), header.frames))

    def free_backbone(self, wanted: str) -> str:
        """Return the backbone to compare frames in: `wanted` if that embeds nothing, or hsv."""
        return wanted if self.video.has_features(wanted) else HSV

    # Times and flashes

    def middle_of(self, index: int) -> float:
        return self.video.timeline.middle_of(index)

    @property
    def flash_times(self) -> list[float]:
        return [self.middle_of(flash.frames[len(flash.frames) // 2]) for flash in self.flashes]

    # Ending

    @property
    def jobs(self) -> list[BackgroundJob[None]]:
        """Those that the visitor is waiting for."""
        return [job for job in (self.reading, self.preview.job) if job]

    def stop(self) -> None:
        for job in self.jobs:
            job.stop()
        self.thumbnails.stop_prefetching()

    def delete(self) -> None:
        """Stop its work, and give up its memory and files."""
        self.stop()
        self.pool.untrack(self)
        delete_folder(self.folder)


def open_clip(
    source: Path, name: str, parent: Path, embedder: Embedder, pool: ResourcePool
) -> Clip:
    """Link `source` into a new folder under `parent`, and open it as a `Clip` called `name`."""
    folder = new_folder(parent)
    try:
        # No address leads to this inner folder: a video named x.html would be served as a page.
        path = link(source, new_folder(folder) / disk_name(name))
        clip = Clip(path, folder, embedder, pool)
    except Exception:
        shutil.rmtree(folder)
        raise
    clip.video.name = name
    return clip
