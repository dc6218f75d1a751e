"""What is open over the page, with any work and files of its own."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..resources.jobs import BackgroundJob
from ..resources.storage import delete_folder, new_folder

DialogWork = Callable[[Path], object]


class Dialog:
    """An open dialog. Any work starts at once, in `job`.

    Args:
        kind: The name of its template.
        context: The template's variables.
        work: Is given a folder to write in, which lasts as long as the dialog. The template gets
            its result as `made`.
        parent: Where that folder is made.
    """

    def __init__(
        self, kind: str, context: Mapping[str, Any], work: DialogWork | None, parent: Path
    ) -> None:
        self.kind = kind
        self.context = context
        self.job: BackgroundJob[object] | None = None
        self._work = work
        self._parent = parent
        self._folder: Path | None = None
        self._start()

    def resume(self) -> None:
        """If its work was stopped, do it again from the start."""
        if self.job and self.job.state == "stopped":
            self.close()
            self._start()

    def close(self) -> None:
        """Stop its work, and delete its files."""
        if self.job:
            self.job.stop()
        if self._folder:
            delete_folder(self._folder)

    def _start(self) -> None:
        if self._work:
            self._folder = new_folder(self._parent)
            self.job = BackgroundJob(partial(self._work, self._folder))
