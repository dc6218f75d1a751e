"""All that one browser tab has on the server. Sessions share only the runtime and the pool."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...comparison.contents import Contents
from ...comparison.facts import Comparison
from ...errors import InputError
from ..resources.bundled import ExampleVideo
from ..resources.jobs import BackgroundJob, end_if_stopped
from ..resources.pool import ResourcePool
from ..resources.storage import delete_folder
from ..runtime import Runtime
from .answers import seconds_to_answer
from .asking import Asking
from .clip import Clip, open_clip
from .comparing import comparison_of
from .dialog import Dialog, DialogWork
from .flashes import FlashForm
from .kept_upload import KeptUpload
from .presence import Presence
from .rows import Row
from .scheduler import Scheduler
from .settings import FIRST_K, PageSettings, Removal
from .sweep import Sweep

MOST_LEFT_ASKINGS = 12  # enough for every example, an upload, and some copies with flashes


class Session:
    """Hold `lock` to read or change it. Nothing slow happens under the lock: jobs do that."""

    def __init__(self, folder: Path, runtime: Runtime, pool: ResourcePool) -> None:
        self.folder = folder
        self.runtime = runtime
        self.pool = pool
        self.lock = threading.RLock()
        self.presence = Presence()
        self.scheduler = Scheduler(runtime)

        # What the page shows.
        self.settings = PageSettings(runtime.default_backbone, k=min(FIRST_K, pool.limits.k))
        self.clip: Clip | None = None
        self.rows: list[Row] = []
        self.finding: BackgroundJob[Contents] | None = None  # the range's shots and events
        self.asking: Asking | None = None
        self.sweep: BackgroundJob[Sweep] | None = None
        self.dialog: Dialog | None = None
        self.flash_form = FlashForm()
        self.notice = ""  # why the last action was refused
        self.removals: list[Removal] = []  # which can be undone, the last first
        self.kept_upload: KeptUpload | None = None
        self._replacing: BackgroundJob[None] | None = None  # deletes it once a newer one is read
        self._left_askings: dict[str, Asking] = {}  # by the identity of their clips
        self.lost_video_name = ""  # the video of the ended session whose settings it took over

        self.warming_up = self.scheduler.start_warming_up()

    @property
    def jobs(self) -> list[BackgroundJob[Any]]:
        """Those that the visitor is waiting for, ended or not. It needs no lock."""
        # Each is read once, since another thread may set it to None.
        owners = self.asking, self.dialog, *self.rows
        clip = self.clip
        jobs = [
            self.sweep,
            self.finding,
            self._replacing,
            *(owner.job for owner in owners if owner),
        ]
        jobs += clip.jobs if clip else []
        return [job for job in jobs if job]

    @property
    def milestone(self) -> str:
        """A summary that changes when there is more to show than progress. It needs no lock."""
        asking = self.asking
        answers = asking.answers if asking else []
        picked = sum(row.selection is not None for row in self.rows)
        written = sum(bool(answer.text) + answer.finished for answer in answers)
        states = " ".join(job.state for job in self.jobs)
        return f"{list(self.presence.actions_done)[-1:]} {picked} {written} {states}"

    @property
    def is_working(self) -> bool:
        return any(job.is_running for job in self.jobs)

    @property
    def has_stopped_work(self) -> bool:
        """Whether `resume` has anything to do for the video."""
        if self.clip is None:
            return False
        owners = self.asking, *self.rows
        jobs = [self.clip.reading, self.finding, *(owner.job for owner in owners if owner)]
        return self.clip.preview.is_due or any(job.state == "stopped" for job in jobs if job)

    def comparison(self) -> Comparison:
        """Return the rows and answers as they stand, or raise an InputError if no video is open."""
        clip = self.require_clip()
        contents = self.finding.result if self.finding else None
        models = self.runtime.model_names
        return comparison_of(clip, self.rows, self.settings, contents, self.asking, models)

    # The video

    def require_clip(self) -> Clip:
        """Return the open video, or raise an InputError if there is none."""
        if self.clip is None:
            raise InputError("Choose an example or upload a video first.")
        return self.clip

    def open_video(self, source: Path, name: str, example: ExampleVideo | None = None) -> None:
        """Compare the samplers on a new video.

        Args:
            source: The file.
            name: What the visitor calls it.
            example: Its description, if it is one of the examples.

        Raises:
            VideoError: It cannot be opened. The page then stays as it was.
        """
        clip = open_clip(source, name, self.folder, self.runtime.embedder, self.pool)
        if self.kept_upload and source == self.kept_upload.path:
            clip.identity = self.kept_upload.identity
        self._keep_upload()
        if name != self.lost_video_name:  # or else the visitor is going on where they were
            self.settings = self.settings.for_new_video(example)
        self.lost_video_name = ""
        if example:
            clip.example = example.name
            clip.identity = example.name
            clip.flashes = example.flashes
        self.show(clip)
        if self.kept_upload and not example:
            self._replacing = BackgroundJob(lambda: self._delete_kept_upload_after(clip))

    def _keep_upload(self) -> None:
        """It may have taken minutes, and what replaces it may be a slip or a broken file."""
        shown = self.clip.as_opened if self.clip else None
        if shown and not shown.example and not shown.reading.error:
            self._delete_kept_upload()
            self.kept_upload = KeptUpload.of(shown, self.settings.question, self.folder)

    def _delete_kept_upload_after(self, newer: Clip) -> None:
        newer.wait_until_read()
        with self.lock:
            end_if_stopped()  # another video may have been opened meanwhile
            self._delete_kept_upload()

    def _delete_kept_upload(self) -> None:
        if self.kept_upload:
            self.kept_upload.delete()
        self.kept_upload = None

    def show(self, clip: Clip) -> None:
        """Run every row on this clip, and delete the clips that it has no use for."""
        self.stop()
        self.close_dialog()
        for old in self._clips - {clip, clip.as_opened}:
            old.delete()
        self._change_asking_for(clip)
        self.clip = clip
        self.rows = []
        self.finding = None
        self.sweep = None
        self.removals = []
        self.apply(self.settings)
        if not self.rows:
            self._resume(clip, rows=[])

    def _change_asking_for(self, clip: Clip) -> None:
        """Put the open video's answers aside, and bring back any that this clip had."""
        left = self._left_askings
        if self.clip and self.asking:
            self.asking.follow(())  # so that it holds on to no video
            left[self.clip.identity] = self.asking
        self.asking = left.pop(clip.identity, None)
        if len(left) > MOST_LEFT_ASKINGS:
            del left[next(iter(left))]

    @property
    def _clips(self) -> set[Clip]:
        """The open one, and its original if it is a copy."""
        clip = self.clip
        return {clip, clip.as_opened} if clip else set()

    # The rows

    def require_row(self, row_id: str) -> Row:
        """Return a row, or raise an InputError if it has been removed."""
        for row in self.rows:
            if row.spec.id == row_id:
                return row
        raise InputError("That row is no longer on the page.")

    def change_settings(self, **changes: Any) -> None:
        """Apply new values of some fields of `PageSettings`, or raise its InputError."""
        self.apply(replace(self.settings, **changes))

    def apply(self, settings: PageSettings) -> None:
        """Keep the rows that these settings leave as they were, and run the others afresh."""
        has_new_range = settings.time_range != self.settings.time_range
        if self.asking:  # a row that is removed now may yet be brought back by Undo
            specs = *self.settings.rows, *settings.rows, *(each.spec for each in self.removals)
            self.asking.keep_only({spec.id for spec in specs})
        self.settings = settings
        if self.clip is None:
            return
        rows = self._rows_for(settings, self.clip)
        dropped = [row for row in self.rows if row not in rows]
        added = [row for row in rows if row not in self.rows]
        for row in dropped:
            row.job.stop()
        if rows != self.rows:
            self._forget_sweep()
        self.start(added)
        if has_new_range:
            self._find_contents(self.clip)
        self.rows = rows  # last, since `jobs` takes no lock and expects every row to have a job
        if self.asking:
            self.asking.follow(rows)

    def start(self, rows: Sequence[Row]) -> None:
        """Run these rows, or run them again."""
        if self.clip and rows:
            self._resume(self.clip, rows)

    def _rows_for(self, settings: PageSettings, clip: Clip) -> list[Row]:
        current = {(row.spec.id, row.sampler, row.budget, row.time_range): row for row in self.rows}
        rows = []
        for spec in settings.shown_rows:
            sampler = settings.sampler_for(spec)
            unchanged = current.get((spec.id, sampler, settings.budget, settings.time_range))
            rows.append(unchanged or Row(spec, sampler, settings.budget, clip, settings.time_range))
        return rows

    def _resume(self, clip: Clip, rows: Sequence[Row]) -> None:
        """Start the reading if it was stopped, then the rows, the events and any preview."""
        if rows:
            self._forget_sweep()
        if clip.reading.state == "stopped":
            clip.read_again()
        self.scheduler.start(rows)
        if self.finding is None or self.finding.state in ("stopped", "failed"):
            self._find_contents(clip)
        if clip.preview.is_due:
            self.scheduler.start_preview(clip)
        if self.asking:
            self.asking.follow(self.rows)

    def _find_contents(self, clip: Clip) -> None:
        if self.finding:
            self.finding.stop()
        self.finding = self.scheduler.start_finding(clip, self.settings.time_range)

    def _forget_sweep(self) -> None:
        if self.sweep:
            self.sweep.stop()
        self.sweep = None

    def seconds_to_answer(self, model_name: str) -> float:
        """Estimate how long this model would take to answer for every row."""
        return seconds_to_answer(self.rows, self.runtime, model_name)

    # Dialogs

    def open_dialog(self, kind: str, work: DialogWork | None = None, **context: Any) -> None:
        """Open a `Dialog` in place of any other."""
        self.close_dialog()
        self.dialog = Dialog(kind, context, work, self.folder)

    def close_dialog(self) -> None:
        if self.dialog:
            self.dialog.close()
        self.dialog = None

    # Beginning and ending

    def stop(self) -> None:
        """Stop all of its work, and keep what it has."""
        for job in self.jobs:
            job.stop()
        if self.clip:
            self.clip.stop()

    def resume(self) -> None:
        """Go on with whatever was stopped."""
        if self.clip:
            self._resume(self.clip, [row for row in self.rows if row.job.state == "stopped"])
        if self.asking:
            self.asking.resume()
        if self.dialog:
            self.dialog.resume()

    def delete(self) -> None:
        """End it. This takes no lock, as a session that evicts it may be holding its own."""
        self.stop()
        for clip in self._clips:
            clip.delete()
        delete_folder(self.folder)
