"""`framesift compare`."""

import argparse
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from ..analysis import Video
from ..comparison.answers import without_folders
from ..comparison.conclusion import conclude
from ..comparison.facts import AskedQuestion, Comparison
from ..comparison.running import compare, stream_answered
from ..errors import FramesiftError, InputError
from ..selectors import Sampler, configure
from ..vlm import load_model
from .answering import add_model_options, apply_max_pixels, why_it_ended
from .options import (
    SAMPLER_HELP,
    Commands,
    add_picking_options,
    chosen_budget,
    chosen_range,
    chosen_settings,
    sampler_name,
)
from .terminal import complain, say, warn_of_damage

DEFAULT_SAMPLERS = "sift", "uniform"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compare", help="compare samplers on a video, and write a report")
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument(
        "--sampler",
        action="extend",
        nargs="+",
        metavar="S",
        help=f"{SAMPLER_HELP} (default: {' '.join(DEFAULT_SAMPLERS)})",
    )
    parser.add_argument("--question", metavar="Q", help="ask a model this about each one's frames")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the report, as HTML")
    add_picking_options(parser)
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..comparison.report import check_replaceable, write_report  # which imports Jinja

    question = _chosen_question(arguments)
    samplers = _chosen_samplers(arguments)
    budget = chosen_budget(arguments)
    time_range = chosen_range(arguments)
    video = Video(arguments.video)
    if arguments.out:
        check_replaceable(arguments.out)
        _check_writable(arguments.out.parent)

    comparison = compare(video, samplers, budget, time_range)
    comparison = replace(comparison, close_ups=arguments.close_ups, question=question)
    warn_of_damage(video)
    for row in comparison.rows:
        if row.error:
            complain(f"{row.sampler.name}: {row.error}")
    conclusion = conclude(comparison)
    if conclusion is None:  # every sampler failed
        return 1

    try:
        say(conclusion.line)
        for answered in _asking(comparison, arguments):
            comparison = answered
    finally:  # no failure of the model, nor Ctrl-C, may lose the picks
        if arguments.out:
            write_report(comparison, arguments.out)
    _print_answers(comparison)
    return int(any(row.error or (row.answer and row.answer.error) for row in comparison.rows))


def _asking(comparison: Comparison, arguments: argparse.Namespace) -> Iterator[Comparison]:
    """Yield the comparison as its answers grow. A failure is noted in it before it is raised."""
    question = comparison.question
    if question is None:
        return
    latest = comparison
    try:
        model = load_model(arguments.model)
        for latest in stream_answered(comparison, model, arguments.max_new_tokens):
            yield latest
    except FramesiftError as error:
        reason = without_folders(str(error), arguments.model, os.environ.get("FRAMESIFT_MODEL"))
        yield replace(latest, question=replace(question, error=reason))
        raise


def _chosen_question(arguments: argparse.Namespace) -> AskedQuestion | None:
    """Check the model's options too, before any long work."""
    if arguments.question is None:
        if arguments.model:
            raise InputError("--model needs a --question")
        return None
    if not arguments.question.strip():
        raise InputError("question must not be empty")
    if arguments.max_new_tokens < 1:
        raise InputError(f"--max-new-tokens must be at least 1, not {arguments.max_new_tokens}")
    apply_max_pixels(arguments)
    return AskedQuestion(arguments.question.strip(), arguments.close_ups)


def _chosen_samplers(arguments: argparse.Namespace) -> list[Sampler]:
    """Give each setting to the samplers that take it, of which there must be one."""
    settings = chosen_settings(arguments)
    unused = set(settings)
    samplers = []
    for given in arguments.sampler or DEFAULT_SAMPLERS:
        plain = configure(sampler_name(given))
        own = _settings_for(plain, settings)
        unused -= own.keys()
        sampler = plain.with_options(own).asked(arguments.question or "")
        sampler.require_query()
        samplers.append(sampler)
    if unused:
        name = min(unused)
        raise InputError(f"none of these samplers takes {name}={settings[name]!r}")
    return samplers


def _settings_for(sampler: Sampler, settings: Mapping[str, object]) -> dict[str, object]:
    """As on the page, a backbone or a query goes only to a sampler that needs one."""
    own = {name: value for name, value in settings.items() if name in sampler.defaults()}
    if not (sampler.needs.backbone and sampler.accepts_backbone(str(own.get("backbone")))):
        own.pop("backbone", None)
    if not sampler.needs_query:
        own.pop("query", None)
    return own


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


def _print_answers(comparison: Comparison) -> None:
    for row in comparison.rows:
        if row.answer and row.answer.error:
            complain(f"{row.sampler.name}: {row.answer.error}")
        elif row.answer:
            say(f"{row.sampler.title}: {row.answer.text.strip()}")
            ending = why_it_ended(row.answer)
            complain(f"{row.sampler.name}: {row.answer.model}, {row.answer.cost}{ending}")
