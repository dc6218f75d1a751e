"""The `framesift` command. Each module adds its subcommands and imports heavy code only to run."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from . import (
    answering,
    app,
    checking,
    comparing,
    deploying,
    evaluating,
    events,
    examples,
    selecting,
    synflash,
    training,
)
from .terminal import EXPLAINED_ERRORS, complain, prepare_streams, progress_bars

MODULES = (
    selecting,
    events,
    answering,
    comparing,
    examples,
    evaluating,
    app,
    checking,
    deploying,
    synflash,
    training,
)
INTERRUPTED = 130
OBJECTS_A_COLLECTION = 10_000  # Python starts at 700 or 2,000


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="framesift", description="Pick the frames that a vision-language model should see."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in MODULES:
        module.add_commands(commands)
    return parser


def program() -> int:
    """Run `main` as a process of its own, which need not sift through all of torch's objects."""
    gc.set_threshold(OBJECTS_A_COLLECTION)  # half a second of importing
    atexit.register(gc.freeze)  # and a second of leaving
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = build_parser().parse_args(argv)
    prepare_streams()
    try:
        with progress_bars():
            return int(arguments.run(arguments) or 0)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except EXPLAINED_ERRORS as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
