"""`framesift deploy`."""

import argparse
import subprocess
from pathlib import Path, PurePosixPath

from ..errors import InputError
from .options import Commands
from .terminal import say

CLONE = Path(__file__).resolve().parents[2]
# The README links to the docs, and its front matter configures the Space.
SPACE_PATHS = "app.py", "README.md", "LICENSE", "requirements.txt", "framesift", "assets", "docs"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("deploy", help="create or update a Hugging Face Space on ZeroGPU")
    parser.add_argument("space", metavar="USER/NAME")
    parser.add_argument("--private", action="store_true", help="if the Space is new, hide it")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, SpaceHardware

    _check_name(arguments.space)
    paths = tracked_paths()
    hub = HfApi(token=True)  # True: refuse at once if not signed in
    space = hub.create_repo(
        arguments.space,
        repo_type="space",
        space_sdk="gradio",
        space_hardware=SpaceHardware.ZERO_A10G,  # the Hub's name for ZeroGPU, whatever the card
        private=arguments.private,
        exist_ok=True,
    )
    outdated = [
        path
        for path in hub.list_repo_files(space.repo_id, repo_type="space")
        if PurePosixPath(path).parts[0] in SPACE_PATHS and path not in paths
    ]
    additions = [CommitOperationAdd(path, CLONE / path) for path in paths]
    hub.create_commit(
        space.repo_id,
        [*additions, *map(CommitOperationDelete, outdated)],
        commit_message="Deploy framesift",
        repo_type="space",
    )
    say(f"Sent {len(paths)} files to {space}")
    say(f"When it has started, run: framesift check {space.repo_id}")


def _check_name(space: str) -> None:
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(space)
    except HFValidationError as error:
        raise InputError(f"the Space must be given as USER/NAME: {error}") from error


def tracked_paths() -> list[str]:
    """Ask git, so that no stray file or secret in the clone is published."""
    listing = subprocess.run(
        ["git", "-C", CLONE, "ls-files", "-z", "--", *SPACE_PATHS], capture_output=True
    )
    paths = listing.stdout.decode().split("\0")[:-1]
    if "app.py" not in paths:
        raise InputError("deploy needs a git clone of framesift: run `python -m framesift` in one")
    return paths
