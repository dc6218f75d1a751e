"""`framesift ask` and `framesift caption`."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from ..close_ups import plan_close_ups
from ..errors import InputError
from ..prompt import MAX_PIXELS, MIN_PIXELS
from ..selection import select
from ..vlm import CAPTION_PROMPTS, MAX_NEW_TOKENS, Answer, ask
from .options import Commands, add_selection_options, chosen_budget, chosen_range, chosen_sampler
from .terminal import printable, say, warn_of_damage

JSON_FIELDS = "truncated", "looped", "model", "prompt_tokens", "answer_tokens", "seconds"


def add_commands(commands: Commands) -> None:
    asking = commands.add_parser("ask", help="ask a model about a video's picked frames")
    captioning = commands.add_parser("caption", help="have a model describe a video")
    for parser in asking, captioning:
        parser.add_argument("video", type=Path, metavar="VIDEO")
        add_selection_options(parser)
        add_model_options(parser)
        parser.add_argument(
            "--json", action="store_true", help="print the answer and the selection as one object"
        )

    asking.add_argument("question", metavar="QUESTION")
    asking.set_defaults(run=lambda given: run(given, given.question))

    wording = captioning.add_mutually_exclusive_group()
    wording.add_argument("--style", choices=CAPTION_PROMPTS, default="short")
    wording.add_argument("--prompt", help="your own words in place of a style's")
    captioning.set_defaults(
        run=lambda given: run(given, given.prompt or CAPTION_PROMPTS[given.style])
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="M", help="a name on the Hub or the chat server, or a folder"
    )
    parser.add_argument("--max-new-tokens", type=int, default=MAX_NEW_TOKENS, metavar="N")
    parser.add_argument(
        "--max-pixels",
        type=int,
        metavar="N",
        help=f"the area that larger frames are scaled down to (default: {MAX_PIXELS})",
    )
    parser.add_argument(
        "--no-close-ups",
        dest="close_ups",
        action="store_false",
        help="send only whole frames and their times",
    )


def apply_max_pixels(arguments: argparse.Namespace) -> None:
    if arguments.max_pixels is not None:
        if arguments.max_pixels < MIN_PIXELS:
            raise InputError(
                f"--max-pixels must be at least {MIN_PIXELS}, not {arguments.max_pixels}"
            )
        os.environ["FRAMESIFT_MAX_PIXELS"] = str(arguments.max_pixels)  # read as a model loads


def run(arguments: argparse.Namespace, question: str) -> None:
    apply_max_pixels(arguments)
    sampler = chosen_sampler(arguments).asked(question)
    budget = chosen_budget(arguments)
    time_range = chosen_range(arguments)
    picks = select(arguments.video, **asdict(budget), **asdict(time_range), sampler=sampler)
    warn_of_damage(picks.video)
    answer = ask(
        picks,
        question,
        model=arguments.model,
        close_ups=arguments.close_ups,
        max_new_tokens=arguments.max_new_tokens,
        on_text=None if arguments.json else _print_piece,
    )
    if arguments.json:
        record = {
            "question": question,
            "answer": answer.text,
            **{name: getattr(answer, name) for name in JSON_FIELDS},
            "close_ups": sorted(plan_close_ups(picks.picks)) if arguments.close_ups else [],
            "selection": picks.to_dict(),
        }
        say(json.dumps(record))
    else:
        print(flush=True)
    print(
        f"{answer.model}: {len(picks)} frames, {answer.cost}{why_it_ended(answer)}",
        file=sys.stderr,
    )


def _print_piece(text: str) -> None:
    print(printable(text), end="", flush=True)


def why_it_ended(answer: Answer) -> str:
    if answer.looped:
        return "; stopped, as it kept repeating itself"
    return "; cut off, so raise --max-new-tokens" if answer.truncated else ""
