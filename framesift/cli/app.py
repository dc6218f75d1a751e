"""`framesift app`."""

from .options import Commands


def add_commands(commands: Commands) -> None:
    commands.add_parser("app", help="open the page")
