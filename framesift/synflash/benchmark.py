"""Building a seeded SynFlash benchmark in a folder, or finishing one."""

import filecmp
import os
import random
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from ..errors import InputError
from ..runs import Record, Run, VideoJob, complete, locked, process_group
from .data_file import DataFile, DataRow
from .kinds import KINDS
from .library import Library
from .long import LONG_KINDS, Footage, draw_long_video
from .planned import PlannedVideo
from .short import ShortVideos

DATA_NAME = "data.jsonl"
JOURNAL_FOLDER = ".synflash"  # apart, so that `evaluate --out` may be the benchmark's own folder
REVISION = 2  # raise it when a seed gives another video than it did
FAMILIES = {name: kind.family for name, kind in KINDS.items()} | LONG_KINDS  # of every kind


def build_benchmark(
    library: Library,
    out: Path,
    counts: Mapping[str, int],
    *,
    seed: int = 0,
    questions: bool = True,
    on_video: Callable[[], object] = lambda: None,
) -> list[DataRow]:
    """Write a benchmark's videos, and a row of data.jsonl for each as it is done.

    A video depends only on the library, the seed, its kind and its number, so a smaller benchmark
    is part of a larger one, and a rerun makes only what is missing. Kinds take turns, so the first
    rows are a fair sample.

    Args:
        library: What the videos are made from.
        out: The folder, which is made if need be.
        counts: The number of videos of each kind, by its name in `FAMILIES`.
        seed: Decides all that is drawn at random.
        questions: Whether the short kinds get questions, which need SigLIP.
        on_video: Called after each video, whether it was made or found.

    Returns:
        The rows of the videos that were asked for.

    Raises:
        InputError: The library cannot make a kind, another command is writing to `out`, or `out`
            holds another benchmark or a file that this one would overwrite.
        VideoError: A clip cannot be read.
    """
    _check_kinds(counts, library)
    with locked(out):
        data = DataFile(out / DATA_NAME, FAMILIES)
        run = Run.start(out / JOURNAL_FOLDER, {"revisions": {"synflash": REVISION}})
        maker = _Maker(library, out, seed, questions, data, run)
        jobs = [
            maker.job(kind, number)
            for number in range(max(counts.values(), default=0))
            for kind, count in counts.items()
            if number < count
        ]

        def list_video(record: Record) -> None:
            if process_group().is_main:
                data.add(record["row"])

        def on_record(record: Record, _total: int) -> None:
            list_video(record)
            on_video()

        records = complete(jobs, run, on_record)
        for record in records:  # those of any other processes
            list_video(record)
    return [record["row"] for record in records]


def _check_kinds(kinds: Iterable[str], library: Library) -> None:
    for kind in kinds:
        if kind not in FAMILIES:
            raise InputError(f"kind must be one of {', '.join(FAMILIES)}; got {kind!r}")
        if kind == "edited_flashes" and not library.edited:
            raise InputError("edited_flashes needs --edited, with a video for each part")


class _Maker:
    """Makes the videos that the journal lacks, and never replaces a file."""

    def __init__(
        self, library: Library, out: Path, seed: int, questions: bool, data: DataFile, run: Run
    ) -> None:
        self._out = out
        self._seed = seed
        self._data = data
        self._short_videos = ShortVideos(library, questions=questions)
        self._footage = Footage(library)
        self._settings = [seed, questions, library.digest()]
        self._journalled = {record["row"]["video"] for record in run.successes().values()}

    def job(self, kind: str, number: int) -> VideoJob:
        path = self._out / f"{kind}_{number:04d}.mp4"
        return VideoJob(
            facts=[path.name, *self._settings],
            work=partial(self._make, kind, number, path),
            outputs=lambda _: [path],
        )

    def _make(self, kind: str, number: int, path: Path) -> Record:
        seed = f"{self._seed} {path.name}"
        if kind in LONG_KINDS:
            video = draw_long_video(kind, number, self._footage, random.Random(seed))
        else:
            video = self._short_videos.draw(KINDS[kind], seed)
        row = {"video": path.name, "group": kind, "family": FAMILIES[kind], **video.truth}
        is_listed = self._data.has(row)
        if not os.path.lexists(path):
            video.write(path)
        elif path.name in self._journalled or not is_listed:
            # In a benchmark that came without its journal, a video's row vouches for it.
            _check_holds(path, video)
        return {"row": row}


def _check_holds(path: Path, video: PlannedVideo) -> None:
    """Accept a file that is in a video's place only if rendering the video gives the same bytes."""
    with tempfile.TemporaryDirectory() as folder:
        expected = Path(folder, path.name)
        video.write(expected)
        if not (path.is_file() and filecmp.cmp(path, expected, shallow=False)):
            raise InputError(
                f"{path} is not this benchmark's video; move it, or choose another folder"
            )
