"""`framesift app`."""

import argparse

from ..errors import InputError
from .options import Commands, add_own_sampler

LARGEST_PORT = 65535


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("app", help="open the page")
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="(default: the first that is free from 7860)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--sampler",
        action="extend",
        nargs="+",
        default=[],
        metavar="CLASS",
        help="your own package.module.Class, which becomes a row",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port <= LARGEST_PORT:
        raise InputError(f"--port must be from 1 to {LARGEST_PORT}, got {arguments.port}")
    for path in arguments.sampler:
        add_own_sampler(path)

    from ..ui import launch

    launch(host=arguments.host, port=arguments.port, open_browser=not arguments.no_browser)
