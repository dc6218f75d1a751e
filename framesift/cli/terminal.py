"""What commands show on a terminal: progress, errors, and text that came from outside."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from ..analysis import Video
from ..errors import FramesiftError
from ..progress import reporting_to
from ..runs import Record, process_group

EXPLAINED_ERRORS = (FramesiftError, OSError)  # any other is a bug, and keeps its traceback
QUIET_SECONDS = 1  # quicker work shows no bar


def prepare_streams() -> None:
    """Let no file name fail to print, and keep other libraries' bars out of logs."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def printable(text: object) -> str:
    """Replace control characters, by which a file name or an answer could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(text))


def say(line: object) -> None:
    """Print a result."""
    tqdm.write(printable(line), sys.stdout)
    sys.stdout.flush()


def complain(message: object) -> None:
    """Print one line to standard error."""
    tqdm.write(f"framesift: {' '.join(printable(message).split())}", sys.stderr)


def warn_of_damage(video: Video) -> None:
    """Say where a video is damaged, if it is."""
    damaged = video.timeline.damaged_times
    if damaged:
        span = f"{damaged[0]:.1f} s"
        if len(damaged) > 1:
            span += f" to {damaged[-1]:.1f} s"
        complain(f"{video.name}: read through damage at {span}")


def bar(**options: Any) -> "tqdm[Any]":
    """Return a progress bar that shows only for long work, and only on a terminal."""
    return tqdm(delay=QUIET_SECONDS, leave=False, disable=None, **options)


@contextmanager
def counting_videos(
    show: Callable[[Record], None] | None = None,
) -> Iterator[Callable[[Record, int], None]]:
    """Give an `on_record` callback that moves this process's bar, and shows each record."""
    with bar(unit=" videos", position=process_group().rank or None) as progress:

        def count(record: Record, total: int) -> None:
            progress.total = total
            progress.update()
            if show:
                show(record)

        yield count


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the library's progress, one bar a stage."""
    current: tqdm[Any] | None = None
    stage_shown = ""

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal current, stage_shown
        if current is None or stage != stage_shown or done < current.n:
            if current is not None:
                current.close()
            current = bar(desc=stage, total=total, unit="")
            stage_shown = stage
        current.update(done - current.n)
        if done == total:
            current.close()

    try:
        with reporting_to(show):
            yield
    finally:
        if current is not None:
            current.close()
