"""The order in which one visitor's rows, and the other work on their video, get the CPU.

Every row runs in a job of its own, and three rules hold some of them back:

1. Quick rows go first. A row is quick unless it has frames to send through a network. Slow rows,
   and other slow work, start once the quick ones have had time to reach the browser.
2. Quick rows fetch their thumbnails together, as one pass over the video then serves them all.
3. When the last row has its picks, the lull is used to prefetch thumbnails.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from ...comparison.contents import Contents
from ...progress import WAIT_REPORT_SECONDS
from ...video import TimeRange
from ..resources.jobs import BackgroundJob, announce
from ..runtime import Runtime
from .clip import Clip
from .picker import EVENTS_NEED
from .rows import Row

HEAD_START_SECONDS = 0.4  # for the browser to draw the quick rows before slow work takes every core
GATHER_SECONDS = 0.2  # the longest that a row waits for others to share a fetch of thumbnails
WARM_UP_DELAY_SECONDS = 3


class Phase(Enum):
    PICKING = auto()  # every row starts here, as only the scan tells whether it is slow
    FETCHING = auto()  # a quick row that has its picks
    SLOW = auto()  # from finding that it has frames to embed, to its end


@dataclass(eq=False)
class RowRun:
    """One run of a row. A row that is stopped and resumed may briefly have two."""

    row: Row
    phase: Phase = Phase.PICKING


class Scheduler:
    """Starts rows and slow work, and knows which rows are at work."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._runs: list[RowRun] = []
        self._head_start_ends = 0.0
        self._changed = threading.Condition()  # guards the two above

    def start(self, rows: Sequence[Row]) -> None:
        """Give each row a new job."""
        runs = [RowRun(row) for row in rows]
        with self._changed:
            self._runs += runs  # all before any starts, so that the first knows of the last
        for run in runs:
            run.row.estimate_seconds = None
            run.row.job = BackgroundJob(partial(self._run_to_end, run))

    def start_finding(self, clip: Clip, time_range: TimeRange) -> BackgroundJob[Contents]:
        """Find a range's shots and events, after the quick rows."""

        def work() -> Contents:
            clip.wait_until_ready_for(EVENTS_NEED, time_range)
            self._wait_for_quick_rows()
            return clip.picker.find_contents(time_range)

        return BackgroundJob(work)

    def start_preview(self, clip: Clip) -> None:
        """Give the player an H.264 copy of a clip, after the quick rows."""

        def wait_for_turn() -> None:
            clip.wait_until_read()
            self._wait_for_quick_rows()

        clip.preview.start_copy(wait_for_turn)

    def start_warming_up(self) -> BackgroundJob[None]:
        """Importing torch slows everything for seconds, so a prompt visitor's rows go first."""

        def work() -> None:
            if not self._runtime.is_warm:
                time.sleep(WARM_UP_DELAY_SECONDS)
                self._wait_for_quick_rows()
                self._runtime.warm_up()

        return BackgroundJob(work)

    def _wait_for_quick_rows(self) -> None:
        """Inside a job, wait until slow work may start."""
        with self._changed:
            while not self._changed.wait_for(self._is_slow_works_turn, WAIT_REPORT_SECONDS):
                announce("Waiting for the quick rows")

    def _run_to_end(self, run: RowRun) -> None:
        try:
            if not run.row.sampler.needs_query:
                self._run(run)
        finally:
            with self._changed:
                self._runs.remove(run)
                if run.phase is Phase.FETCHING:
                    self._head_start_ends = time.monotonic() + HEAD_START_SECONDS
                self._changed.notify_all()

    def _run(self, run: RowRun) -> None:
        row = run.row
        row.wait_for_video()
        if row.frames_missing:
            self._enter(run, Phase.SLOW)
            self._wait_for_quick_rows()
            if row.must_ask_first(self._runtime):
                return
            row.pick()
        else:
            row.pick()
            self._enter(run, Phase.FETCHING)
        self._fetch_thumbnails(row)
        row.find_repeats()
        if row.clip.is_read and all(other.selection for other in self._rows_beside(row)):
            row.clip.thumbnails.start_prefetching()

    def _fetch_thumbnails(self, row: Row) -> None:
        announce("Fetching frames")
        with self._changed:
            self._changed.wait_for(lambda: not self._has_run_in(Phase.PICKING), GATHER_SECONDS)
        selections = [other.selection for other in self._rows_beside(row) if other.selection]
        row.clip.thumbnails.fetch(index for picks in selections for index in picks.indices)

    def _enter(self, run: RowRun, phase: Phase) -> None:
        with self._changed:
            run.phase = phase
            self._changed.notify_all()

    def _has_run_in(self, *phases: Phase) -> bool:
        return any(run.phase in phases for run in self._runs)

    def _is_slow_works_turn(self) -> bool:
        has_quick_rows = self._has_run_in(Phase.PICKING, Phase.FETCHING)
        return not has_quick_rows and time.monotonic() >= self._head_start_ends

    def _rows_beside(self, row: Row) -> list[Row]:
        """Return the rows at work on the same clip, itself included."""
        with self._changed:
            return [run.row for run in self._runs if run.row.clip is row.clip]
