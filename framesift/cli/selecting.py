"""`framesift select`."""

import argparse
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from ..errors import InputError, VideoError
from ..export import saved_files
from ..runs import Record, Run, VideoJob, complete, locked, process_group
from ..runs.plans import selection_plan
from ..selection import Budget, Selection, select
from ..selectors import Sampler
from ..text import caseless
from ..video import find_videos, why_no_videos
from .options import Commands, add_selection_options, chosen_budget, chosen_sampler
from .terminal import complain, counting_videos, say, warn_of_damage

JOURNAL_FOLDER = ".unfinished"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("select", help="pick frames from videos")
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="files or folders")
    add_selection_options(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="save the frames and selection.json here; for many videos, in a folder each",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a video")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    group = process_group()
    is_single = len(arguments.videos) == 1 and not arguments.videos[0].is_dir()
    batch = Batch(chosen_sampler(arguments), chosen_budget(arguments), arguments.out, is_single)
    videos, empty_folders = list_videos(arguments.videos)
    if group.is_main:
        for folder in empty_folders:
            complain(f"{folder}: {why_no_videos(folder)}")

    show = partial(show_record, as_json=arguments.json)
    with (
        locked(batch.out) if batch.out else nullcontext(),
        batch.journal() as journal,
        counting_videos(show if group.size == 1 else None) as count,
    ):
        records = complete(batch.jobs(videos), journal, count)
    if not group.is_main:
        return 0
    if group.size > 1:  # only now are they in order
        for record in records:
            show(record)
    has_failed = bool(empty_folders) or any("error" in record for record in records)
    return int(has_failed)


@dataclass(frozen=True)
class Batch:
    """How one command selects from its videos.

    Attributes:
        out: Where selections are saved, if they are.
        is_single: One file was named, so it is shown by its name alone and saved in `out` itself.
    """

    sampler: Sampler
    budget: Budget
    out: Path | None
    is_single: bool

    def jobs(self, videos: Sequence[Path]) -> list[VideoJob]:
        names = [""] if self.is_single else folder_names(videos)
        return [
            VideoJob(
                facts=[str(video), name],
                inputs=(video,),
                work=partial(self._pick_and_save, video, name),
                outputs=partial(self._saved_files, name),
                may_share_cores=self.sampler.needs.network is None,
            )
            for video, name in zip(videos, names, strict=True)
        ]

    @contextmanager
    def journal(self) -> Iterator[Run | None]:
        """Note each saved video until all are done, so that the same command resumes a kill."""
        if self.out is None or self.is_single:
            yield None
            return
        plan = selection_plan([self.sampler], [self.budget])
        journal = Run.start(self.out / JOURNAL_FOLDER, plan)
        is_finished = False
        try:
            yield journal
            is_finished = True
        finally:
            if process_group().is_main and (is_finished or not journal.records()):
                journal.discard()

    def _pick_and_save(self, video: Path, folder_name: str) -> Record:
        shown = video.name if self.is_single else str(video)
        try:
            picks = select(video, **asdict(self.budget), sampler=self.sampler)
            refusal = self._save(picks, folder_name)
        except VideoError as error:
            return {"error": str(error).replace(video.name, shown, 1)}
        if refusal:
            return {"error": refusal}
        warn_of_damage(picks)
        if self.is_single:
            return {"selection": picks.to_dict(), "table": table(picks, shown)}
        return {
            "selection": {**picks.to_dict(), "path": str(video)},
            "table": table(picks, shown, self.out / folder_name if self.out else None),
        }

    def _save(self, picks: Selection, folder_name: str) -> str | None:
        """Save if asked to. Return any refusal, which concerns this video's folder alone."""
        if self.out:
            try:
                picks.save(self.out / folder_name)
            except InputError as error:
                return str(error)
        return None

    def _saved_files(self, folder_name: str, record: Record) -> list[Path]:
        if self.out is None:
            return []
        return saved_files(self.out / folder_name, record["selection"]["indices"])


def list_videos(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files named and the videos in the folders named, and the folders with none."""
    videos = []
    empty_folders = []
    for path in paths:
        found = find_videos(path) if path.is_dir() else [path]
        videos += found
        if not found:
            empty_folders.append(path)
    return videos, empty_folders


def folder_names(videos: Sequence[Path]) -> list[str]:
    """Name a folder for each video: a.mp4 and sub/A.mov get a and A-2.

    No two share one, even on a disk that ignores letter case or how an accent is encoded.
    """
    taken = {JOURNAL_FOLDER}
    names = []
    for video in videos:
        name = video.stem
        number = 1
        while caseless(name) in taken or not name.strip("."):
            number += 1
            name = f"{video.stem}-{number}"
        taken.add(caseless(name))
        names.append(name)
    return names


def show_record(record: Record, *, as_json: bool) -> None:
    if "error" in record:
        complain(record["error"])
    elif as_json:
        say(json.dumps(record["selection"]))
    else:
        say(record["table"])


def table(picks: Selection, name: str, saved_in: Path | None = None) -> str:
    """Return a heading, and a line for each pick with its frame, time and reason."""
    timeline = picks.video.timeline
    heading = (
        f"{name}: {picks.sampler.name} picked {len(picks)} of {len(timeline)} frames "
        f"({timeline.duration:.1f} s)"
    )
    if saved_in:
        heading += f", saved in {saved_in}"
    lines = [
        f"{index:8d} {seconds:10.3f} s  {reason}"
        for index, seconds, reason in zip(picks.indices, picks.times, picks.reasons, strict=True)
    ]
    return "\n".join([heading, *lines])
