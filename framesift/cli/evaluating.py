"""`framesift evaluate`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..budget import Budget
from ..errors import InputError
from ..evaluation import DataError, Item, PerThing, Plan, QAModels, evaluate, read_items
from ..evaluation.data import missing_videos
from ..evaluation.layouts import LAYOUTS
from ..evaluation.report import summary_text
from ..evaluation.runner import check_items, check_without_judge
from ..runs import Record, process_group
from ..runs.plans import label
from ..selectors import Sampler, configure
from ..vlm import load_model
from .options import BACKBONE_HELP, SAMPLER_HELP, Commands, sampler_name, setting
from .terminal import complain, counting_videos, say

USUAL_SAMPLERS = ("sift", "uniform")
USUAL_RATES = (0.1, 0.2, 0.3, 0.4, 0.5)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="compare samplers by known events and answers")
    parser.add_argument(
        "data", type=Path, nargs="+", metavar="DATA", help="JSON Lines, CSV or a SynFlash folder"
    )
    parser.add_argument("--layout", choices=LAYOUTS, help="the public benchmark that DATA is from")
    parser.add_argument("--videos", type=Path, metavar="DIR", help="(default: beside DATA)")

    def add_list(flag: str, kind: type, metavar: str, help: str) -> None:
        parser.add_argument(
            flag, action="extend", nargs="+", default=[], type=kind, metavar=metavar, help=help
        )

    example = "infoshot:backbone=hsv,alpha=0.3"
    add_list("--sampler", str, "S", f"{SAMPLER_HELP}; with options, as in {example}")
    add_list("--backbone", str, "B", f"run each sampler that takes one with each: {BACKBONE_HELP}")
    add_list("-k", int, "N", "budgets in frames")
    add_list("--fps", float, "R", "budgets in frames a second (default: 0.1 to 0.5)")
    add_list("--max-k", int, "N", "budgets of at most N frames")
    add_list("--per-thing", float, "R", "budgets in frames for each different thing in a video")
    parser.add_argument(
        "--against", metavar="S", help="take differences against this sampler (default: uniform)"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="rerun to resume, or to add samplers"
    )
    parser.add_argument(
        "--distortion",
        default="hsv",
        metavar="B",
        help="the backbone in which to measure distortion (default: hsv; the paper's is resnet50)",
    )
    parser.add_argument("--features", type=Path, metavar="DIR", help="keep features between runs")
    parser.add_argument("--limit", type=int, metavar="N", help="use only the first N videos")
    parser.add_argument("--model", metavar="M", help="put the data's questions to this model")
    parser.add_argument("--judge", metavar="M", help="score the model's captions with this one")
    parser.add_argument(
        "--from-caption",
        action="store_true",
        help="have the judge answer multiple choice from the model's caption alone",
    )
    parser.add_argument(
        "--likelihood",
        action="store_true",
        help="also choose options by a local model's likelihood, free of its liking for a letter",
    )
    close_ups = parser.add_mutually_exclusive_group()
    close_ups.add_argument(
        "--no-close-ups",
        dest="close_ups",
        action="store_false",
        help="send the model only whole frames and their times",
    )
    close_ups.add_argument(
        "--compare-close-ups",
        dest="close_ups",
        action="store_const",
        const="both",
        help="ask with close-ups and without them",
    )
    parser.set_defaults(run=run, close_ups=True)


def run(arguments: argparse.Namespace) -> int:
    is_main = process_group().is_main
    plan = chosen_plan(arguments)
    try:
        items = checked_items(arguments, plan)
    except DataError as error:
        complain_once(error.problems)
        return int(is_main)
    complain_once(warnings(arguments, items))
    if arguments.model:
        judge = load_model(arguments.judge) if arguments.judge else None
        qa = QAModels(
            load_model(arguments.model),
            judge,
            from_caption=arguments.from_caption,
            close_ups=arguments.close_ups,
            likelihood=arguments.likelihood,
        )
        plan = replace(plan, qa=qa)

    with counting_videos(show_failure) as count:
        records = evaluate(items, plan, arguments.out, features=arguments.features, on_record=count)
    if not is_main:  # a failing status would have the launcher kill the process that reports
        return 0
    say(summary_text(records, plan))
    return int(any("error" in record for record in records))


def complain_once(lines: Sequence[str]) -> None:
    """Print from the main process what every process has found."""
    if process_group().is_main:
        for line in lines:
            complain(line)


def show_failure(record: Record) -> None:
    if "error" in record:
        complain(record["error"])


def chosen_plan(arguments: argparse.Namespace) -> Plan:
    samplers = [
        sampler
        for text in arguments.sampler or USUAL_SAMPLERS
        for sampler in samplers_named(text, arguments.backbone)
    ]
    budgets: list[Budget | PerThing] = [
        *(Budget(k=k) for k in arguments.k),
        *(Budget(fps=rate) for rate in arguments.fps),
        *(Budget(max_k=most) for most in arguments.max_k),
        *(PerThing(rate) for rate in arguments.per_thing),
    ]
    budgets = budgets or [Budget(fps=rate) for rate in USUAL_RATES]
    plan = Plan([*dict.fromkeys(samplers)], [*dict.fromkeys(budgets)], arguments.distortion)
    return _against(plan, arguments.against, arguments.backbone) if arguments.against else plan


def _against(plan: Plan, text: str, backbones: list[str]) -> Plan:
    """Make a sampler the baseline, and add it to the plan if it is not there."""
    baseline, *others = samplers_named(text, backbones)
    if others:
        raise InputError(f"--against must be one sampler, as in {label(others[0])}; got {text!r}")
    samplers = [*dict.fromkeys([*plan.samplers, baseline])]
    return replace(plan, samplers=samplers, baseline=label(baseline))


def checked_items(arguments: argparse.Namespace, plan: Plan) -> list[Item]:
    """Read the data, and refuse what cannot be run now, not after a model has loaded."""
    if arguments.limit is not None and arguments.limit < 1:
        raise InputError(f"limit must be 1 or more, got {arguments.limit}")
    if (arguments.judge or arguments.from_caption) and not (arguments.model and arguments.judge):
        raise InputError("captions need both a --model to write them and a --judge to read them")
    if (arguments.likelihood or arguments.close_ups == "both") and not arguments.model:
        raise InputError("--likelihood and --compare-close-ups need a --model")
    items = read_items(*arguments.data, layout=arguments.layout, videos=arguments.videos)
    videos = list(dict.fromkeys(item.path for item in items))
    kept = set(videos[: arguments.limit])
    items = [item for item in items if item.path in kept]
    missing = list(missing_videos(items))
    if len(missing) == len(kept):
        raise DataError([*missing, "none of the videos was found; --videos names their folder"])
    check_items(items, plan)
    if arguments.model and not any(item.questions or item.caption_events for item in items):
        raise InputError("the data has no questions or caption events for --model")
    if arguments.model and not arguments.judge:
        check_without_judge(items, from_caption=False)
    return items


def warnings(arguments: argparse.Namespace, items: Sequence[Item]) -> list[str]:
    lines = [f"{missing}, so it will be left out" for missing in missing_videos(items)]
    if not arguments.model and any(item.questions or item.caption_events for item in items):
        lines.append("without --model, the data's questions and captions are not scored")
    return lines


def samplers_named(text: str, backbones: list[str]) -> list[Sampler]:
    """Read name:option=value,... and give it each backbone that it takes, unless it names one."""
    name, _, written = text.partition(":")
    try:
        options = dict(map(setting, written.split(","))) if written else {}
    except argparse.ArgumentTypeError as error:
        raise InputError(f"sampler {text!r}: {error}") from error
    sampler = configure(sampler_name(name)).with_options(options)
    if "backbone" in options:
        return [sampler]
    if "checkpoint" not in options:  # which decides the backbone, once it is read
        backbones = [backbone for backbone in backbones if sampler.accepts_backbone(backbone)]
    return [configure(sampler, backbone=backbone) for backbone in backbones] or [sampler]
