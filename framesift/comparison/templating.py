"""The HTML templates. They escape everything, so outside text can only ever be text."""

from pathlib import Path

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ..backbones import BACKBONES
from ..close_ups import enlarged_box, plan_close_ups
from ..selectors import SAMPLERS
from ..vlm.catalog import SMALL_MODEL
from . import timelines
from .answers import ANSWER_NOTES, answer_state, model_title, without_folders
from .conclusion import conclude
from .verdicts import Verdict, catching_frames, is_quick

STYLES = Path(__file__).resolve().parent / "static"
SHARED_SHEETS = STYLES / "colours.css", STYLES / "picks.css"  # of the page and the report
COLOURS = 11  # as many as colours.css defines: two more than framesift has samplers


def environment(*loaders: BaseLoader) -> Environment:
    """Return the shared templates and their filters, with the templates of `loaders` added."""
    templates = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader(__package__)]),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(
        answer_state=answer_state,
        clock=timelines.clock,
        colour=colour,
        duration=duration,
        enlarged_box=enlarged_box,
        model_title=model_title,
        without_folders=without_folders,
    )
    templates.globals.update(
        ANSWER_NOTES=ANSWER_NOTES,
        BACKBONES=BACKBONES,
        SMALL_MODEL=SMALL_MODEL,
        Verdict=Verdict,
        catching_frames=catching_frames,
        conclude=conclude,
        is_quick=is_quick,
        plan_close_ups=plan_close_ups,
        timelines=timelines,
    )
    return templates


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
