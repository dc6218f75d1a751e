"""The HTML templates. They escape everything, so outside text can only ever be text."""

import math
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...backbones import BACKBONES
from ...close_ups import enlarged_box
from ...selectors import SAMPLERS
from ...synflash import PATTERNS
from ...vlm.catalog import SMALL_MODEL
from ..resources import bundled
from ..resources.limits import LONGEST_HIDDEN_TEXT
from . import charts, snippets

STATIC = Path(__file__).resolve().parent / "static"
COLOURS = 11  # as many as base.css defines: two more than framesift has samplers
MOST_EVENTS = 200  # in the list


def render(template: str, **context: object) -> str:
    """Fill in a template, given by its path under templates/ without ".html"."""
    return _templates.get_template(f"{template}.html").render(context)


def file_url(path: Path) -> str:
    """Return a file's address, relative so that it also works behind a proxy."""
    return f"gradio_api/file={quote(path.as_posix())}"


def colour(sampler: str | None) -> str:
    """Return the CSS class that gives a sampler its colour."""
    if sampler not in SAMPLERS:
        return "neutral"
    return f"colour-{list(SAMPLERS).index(sampler) % COLOURS}"


def duration(seconds: float) -> str:
    """Write a length of time as precisely as a reader cares for: 0.4 s, 12 s, 3 min."""
    if seconds >= 100:
        return f"{seconds / 60:.0f} min"
    if seconds >= 10:
        return f"{seconds:.0f} s"
    return f"{max(seconds, 0.1):.1f} s"


def plain_number(number: float | None) -> str:
    """Write a field's value: 60.0 as 60, and None as nothing."""
    return "" if number is None else str(number).removesuffix(".0")


def rough_duration(seconds: float) -> str:
    """Write an estimate, which has no use for tenths of a second."""
    return duration(math.ceil(seconds)).replace(".0", "")


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    url=file_url,
    colour=colour,
    duration=duration,
    rough_duration=rough_duration,
    plain_number=plain_number,
    clock=charts.clock,
    enlarged_box=enlarged_box,
)
_templates.globals.update(
    BACKBONES=BACKBONES,
    EXAMPLES=bundled.EXAMPLES,
    LONGEST_HIDDEN_TEXT=LONGEST_HIDDEN_TEXT,
    MOST_EVENTS=MOST_EVENTS,
    PATTERNS=PATTERNS,
    PICTURES=bundled.PICTURES,
    SAMPLERS=SAMPLERS,
    SMALL_MODEL=SMALL_MODEL,
    charts=charts,
    snippets=snippets,
)
