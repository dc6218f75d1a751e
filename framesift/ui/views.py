"""A visit as HTML. The templates escape everything, so outside text can only ever be text."""

import math
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..backbones import BACKBONES
from ..selectors import SAMPLERS
from ..synflash import PATTERNS
from . import bundled, charts, takeaway
from .forms import LONGEST_TEXT
from .settings import MOST_FRAMES
from .sweep import yardstick
from .visit import Visit
from .visits import KEEP_SECONDS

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


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(url=file_url, colour=colour, span=span, clock=charts.clock, ceil=math.ceil)
templates.globals.update(
    BACKBONES=BACKBONES,
    EXAMPLES=bundled.EXAMPLES,
    KEEP_SECONDS=KEEP_SECONDS,
    LONGEST_TEXT=LONGEST_TEXT,
    MOST_FRAMES=MOST_FRAMES,
    PATTERNS=PATTERNS,
    PICTURES=bundled.PICTURES,
    SAMPLERS=SAMPLERS,
    charts=charts,
    takeaway=takeaway,
    yardstick=yardstick,
)


def render_shell() -> str:
    """Return the parts of the page that never change, with a place for each region."""
    return templates.get_template("shell.html").render(results=bundled.read_results())


def render_regions(visit: Visit) -> dict[str, str]:
    context = {"visit": visit, "clip": visit.clip, "settings": visit.settings}
    regions = {name: templates.get_template(f"{name}.html").render(context) for name in REGIONS}
    regions["dialog"] = ""
    if dialog := visit.dialog:
        template = templates.get_template(f"dialogs/{dialog.kind}.html")
        made = dialog.job and dialog.job.result
        regions["dialog"] = template.render(context, made=made, **dialog.context)
    return regions
