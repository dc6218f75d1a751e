"""`framesift example`."""

from ..examples import example
from .options import Commands
from .terminal import say


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("example", help="print the path of an example video")
    parser.add_argument("name", metavar="NAME", help="such as meadow")
    parser.set_defaults(run=lambda given: say(example(given.name)))
