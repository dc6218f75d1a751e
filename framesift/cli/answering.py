"""`framesift ask` and `framesift caption`."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

from ..selection import select
from ..vlm import CAPTION_PROMPTS, MAX_NEW_TOKENS, ask
from .options import Commands, add_selection_options, chosen_budget, chosen_sampler
from .terminal import printable, warn_of_damage


def add_commands(commands: Commands) -> None:
    asking = commands.add_parser("ask", help="ask a model about a video's picked frames")
    captioning = commands.add_parser("caption", help="have a model describe a video")
    for parser in asking, captioning:
        parser.add_argument("video", type=Path, metavar="VIDEO")
        add_selection_options(parser)
        parser.add_argument(
            "--model", metavar="M", help="a name on the Hub or the chat server, or a folder"
        )
        parser.add_argument("--max-new-tokens", type=int, default=MAX_NEW_TOKENS, metavar="N")

    asking.add_argument("question", metavar="QUESTION")
    asking.set_defaults(run=lambda given: run(given, given.question))

    wording = captioning.add_mutually_exclusive_group()
    wording.add_argument("--style", choices=CAPTION_PROMPTS, default="short")
    wording.add_argument("--prompt", help="your own words in place of a style's")
    captioning.set_defaults(
        run=lambda given: run(given, given.prompt or CAPTION_PROMPTS[given.style])
    )


def run(arguments: argparse.Namespace, question: str) -> None:
    sampler = chosen_sampler(arguments).asked(question)
    picks = select(arguments.video, **asdict(chosen_budget(arguments)), sampler=sampler)
    warn_of_damage(picks)
    answer = ask(
        picks,
        question,
        model=arguments.model,
        max_new_tokens=arguments.max_new_tokens,
        on_text=lambda text: print(printable(text), end="", flush=True),
    )
    print(flush=True)
    ending = "; cut off, so raise --max-new-tokens" if answer.truncated else ""
    print(
        f"{answer.model}: {len(picks)} frames, {answer.prompt_tokens} tokens in, "
        f"{answer.answer_tokens} out, {answer.seconds:.1f} s{ending}",
        file=sys.stderr,
    )
