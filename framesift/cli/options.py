"""The selection options that several commands share."""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..backbones import BACKBONES
from ..budget import Budget
from ..errors import InputError
from ..evaluation.items import read_seconds
from ..selectors import SAMPLERS, Sampler, add_sampler, configure
from ..video import TimeRange

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

BACKBONE_HELP = f"{', '.join(BACKBONES)}, any timm or open_clip model, or a folder"
SAMPLER_HELP = f"{', '.join(SAMPLERS)}, or your own package.module.Class"


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sampler", default="sift", metavar="S", help=f"{SAMPLER_HELP} (default: sift)"
    )
    add_picking_options(parser)


def add_picking_options(parser: argparse.ArgumentParser) -> None:
    """Add all that goes with a sampler: the budget, the range and its settings."""
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("-k", type=int, metavar="N", help="frames to pick (default: 16)")
    budget.add_argument("--fps", type=float, metavar="R", help="frames to pick a second of video")
    budget.add_argument(
        "--max-k", type=int, metavar="N", help="a frame for each thing to see, and N at most"
    )
    add_range_options(parser)
    parser.add_argument("--backbone", metavar="B", help=BACKBONE_HELP)
    parser.add_argument("--query", metavar="Q", help="what to look for, if the sampler can")
    parser.add_argument(
        "--option",
        action="append",
        type=setting,
        default=[],
        metavar="NAME=VALUE",
        help="set one of the sampler's options, such as alpha=0.3",
    )


def add_range_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--start", type=clock_time, metavar="T", help="look only from here on: 64.5 or 1:04.5"
    )
    parser.add_argument("--end", type=clock_time, metavar="T", help="look only before this time")


def clock_time(text: str) -> float:
    """Read seconds, m:ss or h:mm:ss."""
    try:
        seconds = read_seconds(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    if math.isnan(seconds):
        raise argparse.ArgumentTypeError(f"expected a time such as 64.5 or 1:04.5, got {text!r}")
    return seconds


def setting(text: str) -> tuple[str, object]:
    """Read NAME=VALUE. A value is a number or other JSON if it can be, and otherwise text."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def chosen_budget(arguments: argparse.Namespace) -> Budget:
    return Budget(arguments.k, arguments.fps, arguments.max_k)


def chosen_range(arguments: argparse.Namespace) -> TimeRange:
    return TimeRange(arguments.start, arguments.end)


def chosen_settings(arguments: argparse.Namespace) -> dict[str, object]:
    """Return the sampler's settings that were given."""
    settings = {"backbone": arguments.backbone, "query": arguments.query, **dict(arguments.option)}
    return {name: value for name, value in settings.items() if value is not None}


def chosen_sampler(arguments: argparse.Namespace) -> Sampler:
    return configure(sampler_name(arguments.sampler), **chosen_settings(arguments))


def sampler_name(given: str) -> str:
    """Return the name in `SAMPLERS` of what the operator typed, which is a name or a class."""
    return add_own_sampler(given) if "." in given else given


def add_own_sampler(path: str) -> str:
    """Like `add_sampler`, but it also looks in the working directory, as `python -m` does."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return add_sampler(path)
