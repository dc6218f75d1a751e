"""The page's templates, which build on those that it shares with the report."""

import math
from pathlib import Path
from urllib.parse import quote

from jinja2 import PackageLoader

from ...comparison.templating import duration, environment
from ...selectors import SAMPLERS
from ...synflash import PATTERNS
from ..resources import bundled
from ..resources.limits import LONGEST_HIDDEN_TEXT
from . import charts, snippets
from .frame_grid import FrameGrid
from .standings import Standings

STATIC = Path(__file__).resolve().parent / "static"
MOST_EVENTS = 200  # in the list


def render(template: str, **context: object) -> str:
    """Fill in a template, given by its path under templates/ without ".html"."""
    return _templates.get_template(f"{template}.html").render(context)


def file_url(path: Path) -> str:
    """Return a file's address, relative so that it also works behind a proxy."""
    return f"gradio_api/file={quote(path.as_posix())}"


def plain_number(number: float | None) -> str:
    """Write a field's value: 60.0 as 60, and None as nothing."""
    return "" if number is None else str(number).removesuffix(".0")


def rough_duration(seconds: float) -> str:
    """Write an estimate, which has no use for tenths of a second."""
    return duration(math.ceil(seconds)).replace(".0", "")


_templates = environment(PackageLoader(__package__))
_templates.filters.update(
    url=file_url,
    rough_duration=rough_duration,
    plain_number=plain_number,
)
_templates.globals.update(
    EXAMPLES=bundled.EXAMPLES,
    LONGEST_HIDDEN_TEXT=LONGEST_HIDDEN_TEXT,
    MOST_EVENTS=MOST_EVENTS,
    PATTERNS=PATTERNS,
    PICTURES=bundled.PICTURES,
    SAMPLERS=SAMPLERS,
    FrameGrid=FrameGrid,
    Standings=Standings,
    charts=charts,
    snippets=snippets,
)
