"""`framesift evaluate`."""

import argparse
from pathlib import Path

from ..evaluation import Plan, evaluate, read_items
from ..evaluation.report import plot_recall, report
from ..selection import Budget
from ..selectors import SAMPLERS, Sampler, configure
from .options import BACKBONE_HELP, Commands, setting
from .terminal import bar, complain, say

USUAL_SAMPLERS = ("sift", "uniform")
USUAL_RATES = (0.1, 0.2, 0.3, 0.4, 0.5)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="compare samplers on videos with known events")
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a JSON Lines file, or a benchmark's folder"
    )

    def add_list(flag: str, kind: type, metavar: str, help: str) -> None:
        parser.add_argument(
            flag, action="extend", nargs="+", default=[], type=kind, metavar=metavar, help=help
        )

    example = "infoshot:backbone=hsv,alpha=0.3"
    add_list("--sampler", str, "S", f"{', '.join(SAMPLERS)}; with options, as in {example}")
    add_list("--backbone", str, "B", f"run each sampler that takes one with each: {BACKBONE_HELP}")
    add_list("-k", int, "N", "budgets in frames")
    add_list("--fps", float, "R", "budgets in frames a second (default: 0.1 to 0.5)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="rerun to resume")
    parser.add_argument(
        "--distortion",
        default="hsv",
        metavar="B",
        help="the backbone in which to measure distortion (default: hsv; the paper's is resnet50)",
    )
    parser.add_argument("--features", type=Path, metavar="DIR", help="keep features between runs")
    parser.add_argument("--limit", type=int, metavar="N", help="use only the first N videos")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if arguments.limit is not None and arguments.limit < 1:
        raise ValueError(f"limit must be 1 or more, got {arguments.limit}")
    samplers = [
        sampler
        for text in arguments.sampler or USUAL_SAMPLERS
        for sampler in samplers_named(text, arguments.backbone)
    ]
    budgets = [*(Budget(k=k) for k in arguments.k), *(Budget(fps=r) for r in arguments.fps)]
    budgets = budgets or [Budget(fps=rate) for rate in USUAL_RATES]
    plan = Plan([*dict.fromkeys(samplers)], [*dict.fromkeys(budgets)], arguments.distortion)
    items = read_items(arguments.data)[: arguments.limit]

    records = []
    results = evaluate(items, plan, arguments.out, features=arguments.features)
    for record in bar(iterable=results, total=len(items), unit=" videos"):
        records.append(record)
        if "error" in record:
            complain(record["error"])
    text = report(records, plan)
    (arguments.out / "summary.md").write_text(text + "\n", encoding="utf-8")
    plot_recall(records, plan, arguments.out / "recall.png")
    say(text)
    return int(any("error" in record for record in records))


def samplers_named(text: str, backbones: list[str]) -> list[Sampler]:
    """Read name:option=value,... and give it each backbone that it takes, unless it names one."""
    name, _, written = text.partition(":")
    try:
        options = dict(map(setting, written.split(","))) if written else {}
    except argparse.ArgumentTypeError as error:
        raise ValueError(f"sampler {text!r}: {error}") from error
    sampler = configure(name).with_options(options)
    taken = [] if "backbone" in options else filter(sampler.accepts_backbone, backbones)
    return [configure(sampler, backbone=backbone) for backbone in taken] or [sampler]
