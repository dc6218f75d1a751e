"""All that one browser tab has on the server. Visits share only the runtime and the room."""

import shutil
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..selection import Budget
from .answers import Asking
from .clip import Clip, open_clip
from .jobs import Job
from .room import Room
from .rows import Row
from .runtime import Runtime
from .settings import FIRST_K, Settings
from .storage import delete_folder, new_folder
from .sweep import Sweep
from .visitor import Visitor

WARM_UP_DELAY_SECONDS = 3


@dataclass
class Dialog:
    """What is open over the page. `kind` names its template."""

    kind: str
    context: dict[str, Any] = field(default_factory=dict)
    job: Job[Any] | None = None
    folder: Path | None = None  # for files that last only as long as it is open


class Visit:
    """Hold `lock` to read or change it. Nothing slow happens under the lock: jobs do that."""

    def __init__(self, folder: Path, runtime: Runtime, room: Room) -> None:
        self.folder, self.runtime, self.room = folder, runtime, room
        self.settings = Settings(runtime.default_backbone, Budget(min(FIRST_K, room.limits.k)))
        self.clip: Clip | None = None
        self.rows: list[Row] = []
        self.asking: Asking | None = None
        self.sweep: Job[Sweep] | None = None
        self.dialog: Dialog | None = None
        self.notice = ""  # why the last action was refused
        self.actions_done = 0
        self.last_seen = time.monotonic()
        self.is_closed = False
        self.is_uploading = False  # by the tab's own account, as an upload names no visit
        self.visitor = Visitor()
        self.session: str | None = None  # Gradio's name for the tab
        self.lock = threading.RLock()
        self.warming_up = Job(self._warm_up)

    @property
    def clips(self) -> list[Clip]:
        return [clip for clip in (self.clip, self.clip and self.clip.original) if clip]

    @property
    def jobs(self) -> list[Job[Any]]:
        asking, dialog, clip = self.asking, self.dialog, self.clip
        jobs = [asking and asking.job, self.sweep, dialog and dialog.job]
        jobs += [row.job for row in self.rows] + (clip.jobs if clip else [])
        return [job for job in jobs if job]

    @property
    def milestone(self) -> str:
        """A summary that changes when there is more to show than progress. It needs no lock."""
        picked = sum(row.selection is not None for row in self.rows)
        answers = list(asking.answers.values()) if (asking := self.asking) else []
        written = sum(bool(answer.text) + answer.finished for answer in answers)
        return f"{self.actions_done} {picked} {written} {' '.join(job.state for job in self.jobs)}"

    def open_video(self, source: Path, name: str, hidden: Sequence[range] = ()) -> None:
        """Compare the samplers on a new video. If it cannot be opened, the old one still goes."""
        self.show(None)
        self.show(open_clip(source, name, self.folder, self.runtime.embedder, self.room, hidden))

    def show(self, clip: Clip | None) -> None:
        self.stop()
        self.close_dialog()
        kept = [clip, clip.original] if clip else []
        for old in self.clips:
            if old not in kept:
                old.delete()
        self.clip, self.rows, self.asking, self.sweep = clip, [], None, None
        if clip:
            clip.resume()
        self.apply(self.settings)

    def apply(self, settings: Settings) -> None:
        """Keep the rows that these settings leave as they were, and run the others afresh."""
        self.settings = settings
        if self.clip is None:
            return
        old = {(row.spec.id, row.sampler, row.budget): row for row in self.rows}
        rows, fresh = [], []
        for spec in settings.rows:
            sampler = settings.sampler_for(spec)
            if (row := old.pop((spec.id, sampler, settings.budget), None)) is None:
                fresh.append(row := Row(spec, sampler, settings.budget, self.clip, self.runtime))
            rows.append(row)
        for row in old.values():
            row.job.stop()
        if old and self.asking:
            self.asking.job.stop()
            if not any(row in self.asking.answers for row in rows):
                self.asking = None
        if rows != self.rows:
            self.forget_sweep()
        if not rows:
            self.clip.first_rows_shown.set()
        self.start(fresh)
        self.rows = rows

    def start(self, rows: Sequence[Row]) -> None:
        if self.clip and rows:
            self.clip.resume()
            self.forget_sweep()
        for row in rows:
            row.start(rows)

    def forget_answers(self) -> None:
        if self.asking:
            self.asking.job.stop()
        self.asking = None

    def forget_sweep(self) -> None:
        if self.sweep:
            self.sweep.stop()
        self.sweep = None

    def open_dialog(
        self, kind: str, work: Callable[[Path], object] | None = None, **context: Any
    ) -> None:
        """Open a dialog. Its `work` runs in the background, and is given a folder to write in."""
        self.close_dialog()
        self.dialog = Dialog(kind, context)
        if work:
            self.dialog.folder = folder = new_folder(self.folder)
            self.dialog.job = Job(lambda: work(folder))

    def close_dialog(self) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog and dialog.job:
            dialog.job.stop()
        if dialog and dialog.folder:
            shutil.rmtree(dialog.folder, ignore_errors=True)

    def stop(self) -> None:
        for job in self.jobs:
            job.stop()
        if self.clip:
            self.clip.stop()

    def delete(self) -> None:
        """End it. This takes no lock, as another visit that needs the room may hold its own."""
        self.stop()
        for clip in self.clips:
            clip.delete()
        delete_folder(self.folder)

    def _warm_up(self) -> None:
        """Importing torch slows everything for seconds, so a prompt visitor's rows go first."""
        if not self.runtime.is_warm:
            time.sleep(WARM_UP_DELAY_SECONDS)
            if clip := self.clip:
                clip.wait_for_first_rows()
            self.runtime.warm_up()
