"""`framesift synflash`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..synflash import KINDS, Library, build_benchmark
from ..synflash.benchmark import DATA_NAME, FAMILIES
from ..synflash.library import PARTS
from ..synflash.long import LONG_KINDS
from .options import Commands
from .terminal import bar, say

USUAL_COUNTS = {"paper": 100, "harder": 40, "extra": 20, "everyday": 10, "long flashes": 10}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "synflash", help="build a benchmark of videos with known things in them"
    )
    parser.add_argument("--clips", type=Path, required=True, metavar="DIR", help="video clips")
    parser.add_argument(
        "--images",
        type=Path,
        required=True,
        metavar="DIR",
        help="pictures, labelled by their file's or their folder's name",
    )
    parser.add_argument(
        "--edited",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="really edited videos, or folders of them, for the kind edited_flashes",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--captions", type=Path, metavar="FILE", help="the clips' captions, as JSON"
    )
    parser.add_argument(
        "--part", choices=PARTS, default="all", help="use one half of the videos and pictures"
    )
    parser.add_argument(
        "--kinds",
        nargs="+",
        choices=FAMILIES,
        default=KINDS,
        metavar="KIND",
        help=f"short, the default: {', '.join(KINDS)}; long: {', '.join(LONG_KINDS)}",
    )
    parser.add_argument(
        "--count",
        type=int,
        metavar="N",
        help="videos of each kind "
        "(default: 100 of the paper's, 40 of the harder, 20 of the extra, 10 of the long)",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--no-questions", action="store_true", help="leave out the questions, which need SigLIP"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.count is not None and arguments.count < 1:
        raise InputError(f"count must be 1 or more, got {arguments.count}")
    library = Library.from_folders(
        arguments.clips,
        arguments.images,
        captions=arguments.captions,
        edited=arguments.edited,
        part=arguments.part,
    )
    counts = {kind: arguments.count or USUAL_COUNTS[FAMILIES[kind]] for kind in arguments.kinds}
    with bar(total=sum(counts.values()), unit=" videos") as progress:
        rows = build_benchmark(
            library,
            arguments.out,
            counts,
            seed=arguments.seed,
            questions=not arguments.no_questions,
            on_video=progress.update,
        )
    say(f"{arguments.out / DATA_NAME}: {len(rows)} videos")
