"""`framesift check`."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, redirect_stdout
from typing import Any

from ..errors import FramesiftError, InputError
from .options import Commands
from .terminal import complain, say

# What the answer about each example must name, and the words that count as naming it.
SOUGHT = {
    "meadow": ("the hidden cat", "cat|kitten|tabby"),
    "cockatoo": ("the coffee", "coffee|espresso|cup"),
    "montage": ("the coffee", "coffee|espresso|cup"),
    "launch-pad": ("the horse", "horse|pony"),
    "lecture": ("the day of the exam", "friday"),
    "yard": ("the pig", "pig|piglet"),
}
FRAMES = 8
SPACE_NAME = re.compile(r"(?:https://huggingface\.co/spaces/)?([\w.-]+/[\w.-]+)/?")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("check", help="see that the model names the first example's cat")
    parser.add_argument(
        "address",
        nargs="?",
        metavar="ADDRESS",
        help="a Space's USER/NAME, or the URL of a running page (default: start one here)",
    )
    parser.add_argument("--all", action="store_true", help="ask about every example")
    parser.add_argument(
        "-k", type=int, default=FRAMES, metavar="N", help=f"frames to pick (default: {FRAMES})"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    examples = list(SOUGHT) if arguments.all else list(SOUGHT)[:1]
    missed = []
    with nullcontext(arguments.address) if arguments.address else _page_here() as address:
        for example in examples:
            reply = _ask_about_example(address, example, arguments.k)
            if example == examples[0]:
                _show_model(reply)
            if arguments.all:
                say(f"\nVideo:  {example}")
            say(f"Time:   {reply['seconds']:.1f} s")
            say(f"Answer: {reply['answer']}")
            thing, _ = SOUGHT[example]
            if names_what_is_sought(example, reply["answer"]):
                say(f"Passed: the answer names {thing}.")
            else:
                missed.append(f"{thing} in {example}")
    if missed:
        raise FramesiftError(f"the check failed: the answer does not name {' or '.join(missed)}")


def names_what_is_sought(example: str, answer: str) -> bool:
    """Say whether an answer to an example's question makes the example's point."""
    _, words = SOUGHT[example]
    return bool(re.search(rf"\b({words})s?\b", answer, re.IGNORECASE))


def _show_model(reply: dict[str, Any]) -> None:
    say(f"Model:  {reply['model']}")
    say(f"Device: {reply['device']}")
    if reply.get("warning"):
        complain(reply["warning"])


@contextmanager
def _page_here() -> Iterator[str]:
    from ..ui import launch

    with redirect_stdout(sys.stderr):
        page = launch(host="127.0.0.1", block=False)
    try:
        yield str(page.local_url)
    finally:
        page.close(verbose=False)


def _ask_about_example(address: str, name: str, k: int) -> dict[str, Any]:
    import httpx
    from gradio_client import Client, handle_file  # type: ignore[import-untyped]

    from ..ui.resources.bundled import EXAMPLES

    space = SPACE_NAME.fullmatch(address)
    if not (space or address.startswith(("http://", "https://"))):
        raise InputError(f"address must be USER/NAME or start with http, got {address!r}")
    example = EXAMPLES[name]
    password = os.environ.get("FRAMESIFT_PASSWORD")
    # The client reports the address to Hugging Face unless both this and its argument say no.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    try:
        client = Client(
            space[1] if space else address,
            # Left alone, the client sends the saved Hugging Face token to any address.
            token=None if space else False,
            auth=("framesift", password) if password else None,
            verbose=False,
            analytics_enabled=False,
        )
        with closing(client):
            reply: dict[str, Any] = client.predict(
                video=handle_file(example.video),
                question=example.question,
                sampler="sift",
                k=k,
                api_name="/ask",
            )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise FramesiftError(f"cannot reach {address}: {error}") from error
    except ValueError as error:  # how gradio_client reports a refusal, or a page that is not ours
        raise FramesiftError(f"{address}: {error}") from error
    return reply
