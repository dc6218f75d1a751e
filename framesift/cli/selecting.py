"""`framesift select`."""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ..errors import VideoError
from ..evaluation import Plan, Run
from ..evaluation.results import Record, fingerprint
from ..evaluation.sharing import Job, complete, join_team
from ..selection import Selection, select
from ..video import find_videos
from .options import Commands, add_selection_options, chosen_budget, chosen_sampler
from .terminal import bar, complain, say

UNFINISHED = ".unfinished"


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
    team = join_team()
    budget = chosen_budget(arguments)
    sampler = chosen_sampler(arguments)
    found = [(path, find_videos(path) if path.is_dir() else [path]) for path in arguments.videos]
    videos = [video for _, inside in found for video in inside]
    empty = [path for path, inside in found if not inside]
    for path in empty if team.is_first else []:
        complain(f"{path}: the folder holds no videos")
    is_single = len(arguments.videos) == 1 and not arguments.videos[0].is_dir()

    def pick(path: Path, folder: str) -> Record:
        shown = path.name if is_single else str(path)
        try:
            picks = select(path, **asdict(budget), sampler=sampler)
            if arguments.out:
                picks.save(arguments.out / folder)
        except VideoError as error:
            return {"error": str(error).replace(path.name, shown, 1)}
        warn_of_damage(picks)
        selection = picks.to_dict() if is_single else {**picks.to_dict(), "path": str(path)}
        saved = f", saved in {arguments.out / folder}" if arguments.out and folder else ""
        return {"selection": selection, "table": table(picks, shown, saved)}

    def show(record: Record) -> None:
        if "error" in record:
            complain(record["error"])
        else:
            say(json.dumps(record["selection"]) if arguments.json else record["table"])

    jobs = [
        Job(key_of(path, folder), path, partial(pick, path, folder))
        for path, folder in zip(videos, [""] if is_single else folder_names(videos), strict=True)
    ]
    with (
        journal(None if is_single else arguments.out, Plan([sampler], [budget])) as kept,
        counting_videos(show if team.size == 1 else None) as count,
    ):
        records = complete(jobs, kept, count)
    if not team.is_first:
        return 0
    for record in records if team.size > 1 else []:  # only now are they in order
        show(record)
    return int(bool(empty) or any("error" in record for record in records))


def key_of(video: Path, folder: str) -> str:
    """Identify a file and its place in the output, so that a changed one is picked from again."""
    state = None
    with suppress(OSError):  # opening it will name the cause
        state = video.stat().st_size, video.stat().st_mtime_ns
    return fingerprint([str(video), str(video.absolute()), folder, state])


@contextmanager
def journal(out: Path | None, plan: Plan) -> Iterator[Run | None]:
    """Note each saved video until all are done, so that the same command resumes after a kill."""
    if out is None:
        yield None
        return
    kept, is_finished = Run.start(out / UNFINISHED, plan.to_dict()), False
    try:
        yield kept
        is_finished = True
    finally:
        if join_team().is_first and (is_finished or not kept.records()):
            shutil.rmtree(kept.folder)


@contextmanager
def counting_videos(
    show: Callable[[Record], None] | None,
) -> Iterator[Callable[[Record, int], None]]:
    """Give a callback that moves this process's progress bar, and shows each record."""
    with bar(unit=" videos", position=join_team().index or None) as progress:

        def count(record: Record, total: int) -> None:
            progress.total = total
            progress.update()
            if show:
                show(record)

        yield count


def folder_names(videos: Sequence[Path]) -> list[str]:
    """Name a folder for each video, such that no two share one even where case is ignored."""
    names: dict[str, str] = {}
    for video in videos:
        name, number = video.stem, 1
        while name.casefold() in names or name.casefold() == UNFINISHED or not name.strip("."):
            number += 1
            name = f"{video.stem}-{number}"
        names[name.casefold()] = name
    return list(names.values())


def warn_of_damage(picks: Selection) -> None:
    if damaged := picks.video.timeline.damaged_times:
        span = f"{damaged[0]:.1f} s" + (f" to {damaged[-1]:.1f} s" if len(damaged) > 1 else "")
        complain(f"{picks.video.name}: read through damage at {span}")


def table(picks: Selection, name: str, ending: str) -> str:
    timeline = picks.video.timeline
    heading = (
        f"{name}: {picks.sampler.name} picked {len(picks)} of {len(timeline)} frames "
        f"({timeline.duration:.1f} s){ending}"
    )
    rows = zip(picks.indices, picks.times, picks.reasons, strict=True)
    return "\n".join([heading, *(f"{i:8d} {t:10.3f} s  {reason}" for i, t, reason in rows)])
