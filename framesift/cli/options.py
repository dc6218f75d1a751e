"""The selection options that several commands share."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from ..backbones import BACKBONES
from ..selection import Budget
from ..selectors import SAMPLERS, Sampler, configure

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

BACKBONE_HELP = f"{', '.join(BACKBONES)}, any timm or open_clip model, or a folder"


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("-k", type=int, metavar="N", help="frames to pick (default: 16)")
    budget.add_argument("--fps", type=float, metavar="R", help="frames to pick a second of video")
    budget.add_argument(
        "--max-k", type=int, metavar="N", help="a frame for each thing to see, and N at most"
    )
    parser.add_argument("--sampler", choices=SAMPLERS, default="sift", help="(default: sift)")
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


def chosen_sampler(arguments: argparse.Namespace) -> Sampler:
    options = {"backbone": arguments.backbone, "query": arguments.query, **dict(arguments.option)}
    return configure(arguments.sampler, **options)
