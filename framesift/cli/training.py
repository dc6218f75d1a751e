"""`framesift train-lfs`."""

import argparse
from dataclasses import fields
from pathlib import Path

from ..backbones import warm_up
from ..errors import InputError
from ..prompt import MAX_PIXELS, MIN_PIXELS
from ..selectors.lfs.checkpoint import CHECKPOINT_NAME
from ..training.examples import find_captioned_videos
from ..training.settings import TrainingConfig
from .options import BACKBONE_HELP, Commands
from .terminal import complain, say


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("train-lfs", help="train the lfs sampler on captioned videos")
    parser.add_argument(
        "videos", type=Path, metavar="DIR", help="videos, each with its caption in NAME.txt"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a rerun resumes")
    parser.add_argument(
        "--backbone", default=TrainingConfig.backbone, metavar="B", help=BACKBONE_HELP
    )
    parser.add_argument(
        "--captioner", metavar="M", help="the frozen model (default: the largest that fits)"
    )
    parser.add_argument(
        "--caption-writer", metavar="M", help="writes missing captions (default: the captioner)"
    )
    parser.add_argument(
        "--max-pixels",
        type=int,
        default=MAX_PIXELS,
        metavar="N",
        help="of a frame for the captioner",
    )
    parser.add_argument(
        "--description", default="", metavar="TEXT", help="of the videos, kept in the checkpoint"
    )
    add_settings(parser)
    parser.set_defaults(run=run)


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Add an option for each number in `TrainingConfig`, and a --no-... for each switch."""
    ablations = parser.add_argument_group("the ablations of the paper's Table 5")
    for each in fields(TrainingConfig):
        flag = each.name.replace("_", "-")
        without = each.metadata.get("without")
        option = each.metadata.get("option")
        if without:
            ablations.add_argument(
                f"--no-{flag}", dest=each.name, action="store_false", help=without
            )
        elif option:
            parser.add_argument(
                f"--{flag}",
                type=int if option.is_whole else float,
                default=each.default,
                metavar="N",
                help=f"{option.help} (default: %(default)s)",
            )


def run(arguments: argparse.Namespace) -> None:
    settings = TrainingConfig(
        **{each.name: getattr(arguments, each.name) for each in fields(TrainingConfig)}
    )
    if arguments.max_pixels < MIN_PIXELS:
        raise InputError(f"max-pixels must be {MIN_PIXELS} or more, got {arguments.max_pixels}")
    out = arguments.out
    sources = find_captioned_videos(arguments.videos)
    bare = [source.path for source in sources if not source.caption]
    if bare:
        complain(
            f"{len(bare)} of {len(sources)} videos have no caption beside them, such as "
            f"{bare[0].with_suffix('.txt')}, so a model will write theirs"
        )
    warm_up(settings.backbone)  # a wrong name is refused before the captioner loads

    from ..training.captioner import Captioner
    from ..training.trainer import FEATURES_NAME, train
    from ..vlm.catalog import default_local_model_name

    name = arguments.captioner or default_local_model_name()
    captioner = Captioner(name, out / FEATURES_NAME, max_pixels=arguments.max_pixels)
    epochs = train(
        sources,
        captioner,
        settings,
        out,
        caption_writer=arguments.caption_writer,
        description=arguments.description,
    )
    for epoch in epochs:
        losses = {"objective": epoch.objective, "validation loss": epoch.validation_loss}
        shown = [f"{name} {loss:.4f}" for name, loss in losses.items() if loss is not None]
        say(", ".join([f"epoch {epoch.number} of {settings.epochs}", *shown]))
    say(out / CHECKPOINT_NAME)
