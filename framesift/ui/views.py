"""A visit as HTML. The templates escape everything, so outside text can only ever be text."""

import math
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..backbones import BACKBONES
from ..selectors import SAMPLERS
from ..synflash import PATTERNS
from ..vlm.catalog import SMALL_MODEL
from . import bundled, charts, takeaway
from .answers import seconds_to_answer
from .clip import REWRITING, SCANNING
from .limits import Limits
from .settings import LONGEST_WORDS
from .sweep import yardstick
from .visit import Visit

REGIONS = "sidebar", "results", "budget"
COLOURS = 8  # as many as base.css defines


def file_url(path: Path) -> str:
    """Return a file's address, relative so that it also works behind a proxy."""
    return f"gradio_api/file={quote(path.as_posix())}"


def colour(sampler: str | None) -> str:
    """Return the class that gives a sampler its colour."""
    return f"colour-{list(SAMPLERS).index(sampler) % COLOURS}" if sampler in SAMPLERS else "neutral"


def span(seconds: float) -> str:
    """Write a length of time as precisely as a reader cares for."""
    if seconds >= 100:
        return f"{seconds / 60:.0f} min"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0.1):.1f} s"


def rough(seconds: float) -> str:
    """Write an estimate, which has no use for tenths of a second."""
    return span(math.ceil(seconds)).replace(".0", "")


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(url=file_url, colour=colour, span=span, rough=rough, clock=charts.clock)
templates.globals.update(
    BACKBONES=BACKBONES,
    EXAMPLES=bundled.EXAMPLES,
    LONGEST_WORDS=LONGEST_WORDS,
    PATTERNS=PATTERNS,
    PICTURES=bundled.PICTURES,
    REWRITING=REWRITING,
    SAMPLERS=SAMPLERS,
    SCANNING=SCANNING,
    SMALL_MODEL=SMALL_MODEL,
    charts=charts,
    seconds_to_answer=seconds_to_answer,
    takeaway=takeaway,
    yardstick=yardstick,
)


def render_shell(limits: Limits) -> str:
    """Return the parts of the page that never change, with a place for each region."""
    return templates.get_template("shell.html").render(
        results=bundled.read_results(), limits=limits
    )


def render_regions(visit: Visit) -> dict[str, str]:
    context = {"visit": visit, "clip": visit.clip, "settings": visit.settings}
    regions = {name: templates.get_template(f"{name}.html").render(context) for name in REGIONS}
    regions["dialog"] = ""
    if dialog := visit.dialog:
        template = templates.get_template(f"dialogs/{dialog.kind}.html")
        made = dialog.job and dialog.job.result
        regions["dialog"] = template.render(context, made=made, **dialog.context)
    return regions
