"""The example videos that come with framesift."""

from pathlib import Path

from .errors import InputError
from .files import ASSETS


def example(name: str) -> Path:
    """Return the path of one of the page's example videos, such as "meadow".

    Raises:
        InputError: There is none of that name.
    """
    paths = {path.stem: path for path in sorted((ASSETS / "examples").glob("*.mp4"))}
    if name not in paths:
        raise InputError(f"example must be one of {', '.join(paths)}; got {name!r}")
    return paths[name]
