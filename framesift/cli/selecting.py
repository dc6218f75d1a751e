"""`framesift select`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from ..errors import VideoError
from ..selection import Budget, Selection, select
from ..video import find_videos
from .options import Commands, add_selection_options, chosen_sampler
from .terminal import bar, complain, say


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
    budget, sampler = Budget(arguments.k, arguments.fps), chosen_sampler(arguments)
    videos: list[Path] = []
    failures = 0
    for path in arguments.videos:
        found = find_videos(path) if path.is_dir() else [path]
        videos += found
        if not found:
            complain(f"{path}: the folder holds no videos")
            failures += 1
    is_single = len(arguments.videos) == 1 and not arguments.videos[0].is_dir()
    folders = [""] if is_single else folder_names(videos)

    for path, folder in bar(iterable=list(zip(videos, folders, strict=True)), unit=" videos"):
        try:
            picks = select(path, k=budget.k, fps=budget.fps, sampler=sampler)
            if arguments.out:
                picks.save(arguments.out / folder)
        except VideoError as error:
            complain(error if is_single else str(error).replace(path.name, str(path), 1))
            failures += 1
            continue
        warn_of_damage(picks)
        record = picks.to_dict() if is_single else {**picks.to_dict(), "path": str(path)}
        say(json.dumps(record) if arguments.json else table(picks))
    return 1 if failures else 0


def folder_names(videos: Sequence[Path]) -> list[str]:
    """Name a folder for each video, such that no two share one even where case is ignored."""
    names: dict[str, str] = {}
    for video in videos:
        name, number = video.stem, 1
        while name.casefold() in names or not name.strip("."):
            number += 1
            name = f"{video.stem}-{number}"
        names[name.casefold()] = name
    return list(names.values())


def warn_of_damage(picks: Selection) -> None:
    if damaged := picks.video.timeline.damaged_times:
        span = f"{damaged[0]:.1f} s" + (f" to {damaged[-1]:.1f} s" if len(damaged) > 1 else "")
        complain(f"{picks.video.name}: read through damage at {span}")


def table(picks: Selection) -> str:
    timeline = picks.video.timeline
    heading = (
        f"{picks.video.name}: {picks.sampler.name} picked {len(picks)} of {len(timeline)} frames "
        f"({timeline.duration:.1f} s)"
    )
    rows = zip(picks.indices, picks.times, picks.reasons, strict=True)
    return "\n".join([heading, *(f"{i:8d} {t:10.3f} s  {reason}" for i, t, reason in rows)])
