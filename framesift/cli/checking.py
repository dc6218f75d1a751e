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

EXAMPLE = "meadow"
HIDDEN_OBJECT = re.compile(r"\b(cat|kitten|tabby)s?\b", re.IGNORECASE)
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
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    with nullcontext(arguments.address) if arguments.address else _page_here() as address:
        reply = _ask_about_example(address)
    say(f"Model:  {reply['model']}")
    say(f"Device: {reply['device']}")
    if reply.get("warning"):
        complain(reply["warning"])
    say(f"Time:   {reply['seconds']:.1f} s")
    say(f"Answer: {reply['answer']}")
    if not HIDDEN_OBJECT.search(reply["answer"]):
        raise FramesiftError("the check failed: the answer does not name the hidden cat")
    say("Passed: the answer names the hidden cat.")


@contextmanager
def _page_here() -> Iterator[str]:
    from ..ui import launch

    with redirect_stdout(sys.stderr):
        page = launch(host="127.0.0.1", block=False)
    try:
        yield str(page.local_url)
    finally:
        page.close(verbose=False)


def _ask_about_example(address: str) -> dict[str, Any]:
    import httpx
    from gradio_client import Client, handle_file  # type: ignore[import-untyped]

    from ..ui.resources.bundled import EXAMPLES

    space = SPACE_NAME.fullmatch(address)
    if not (space or address.startswith(("http://", "https://"))):
        raise InputError(f"address must be USER/NAME or start with http, got {address!r}")
    example, password = EXAMPLES[EXAMPLE], os.environ.get("FRAMESIFT_PASSWORD")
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
                k=FRAMES,
                api_name="/ask",
            )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise FramesiftError(f"cannot reach {address}: {error}") from error
    except ValueError as error:  # how gradio_client reports a refusal, or a page that is not ours
        raise FramesiftError(f"{address}: {error}") from error
    return reply
