"""`framesift synflash`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..synflash import KINDS, Library, build_benchmark
from ..synflash.benchmark import DATA_NAME
from ..synflash.library import PARTS
from .options import Commands
from .terminal import bar, say

USUAL_COUNTS = {"paper": 100, "harder": 40, "extra": 20}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("synflash", help="build a benchmark of videos that hide flashes")
    parser.add_argument("--clips", type=Path, required=True, metavar="DIR", help="video clips")
    parser.add_argument(
        "--images",
        type=Path,
        required=True,
        metavar="DIR",
        help="pictures, labelled by their file's or their folder's name",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--captions", type=Path, metavar="FILE", help="the clips' captions, as JSON"
    )
    parser.add_argument(
        "--part", choices=PARTS, default="all", help="use one half of the clips and pictures"
    )
    parser.add_argument(
        "--kinds", nargs="+", choices=KINDS, default=KINDS, metavar="KIND", help=", ".join(KINDS)
    )
    parser.add_argument(
        "--count",
        type=int,
        metavar="N",
        help="videos of each kind (default: 100 of the paper's, 40 of the harder, 20 of the rest)",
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
        arguments.clips, arguments.images, captions=arguments.captions, part=arguments.part
    )
    counts = {kind: arguments.count or USUAL_COUNTS[KINDS[kind].family] for kind in arguments.kinds}
    rows = build_benchmark(
        library, arguments.out, counts, seed=arguments.seed, questions=not arguments.no_questions
    )
    written = sum(1 for _ in bar(iterable=rows, total=sum(counts.values()), unit=" videos"))
    say(f"{arguments.out / DATA_NAME}: {written} videos")
