"""A model's files: from this machine's cache if they are there, or else from the Hugging Face Hub.

Given a Hub name, the model libraries first ask the Hub for a newer version of each file, and wait
minutes for one that does not answer. So they are only ever given what `fetch` returns.
"""

import errno
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

from .waiting import run_stoppably

TIMEOUT_SECONDS = 10
CONFIG_SUFFIXES = (".json", ".jinja", ".model", ".tiktoken", ".txt")  # with the tokenizer's
INDEX_SUFFIX = ".index.json"  # of a file that lists the shards of the weights
UNREACHABLE = "the connection to the Hugging Face Hub failed or was refused"
DISK_ERRORS = {errno.EACCES, errno.EDQUOT, errno.ENOSPC, errno.EROFS}

Layout = Sequence[Sequence[str]]
"""The files that a library needs, with the weights last. Each entry lists alternatives."""

TRANSFORMERS: Layout = (
    ("config.json",),
    ("tokenizer_config.json", "tokenizer.json"),
    ("preprocessor_config.json", "processor_config.json"),
    (
        "model.safetensors",
        "model.safetensors.index.json",
        "pytorch_model.bin",
        "pytorch_model.bin.index.json",
    ),
)


class HubError(OSError):
    """The Hub did not give a model's files. The message is a clause that says why."""


def fetch(repository: str, *layouts: Layout) -> Path:
    """Return the cache's folder for a repository, downloading only if files are missing.

    Args:
        repository: A name on the Hub, such as "timm/resnet18.a1_in1k".
        layouts: The sets of files that would do, best first.

    Raises:
        HubError: The Hub is silent for `TIMEOUT_SECONDS`, refuses or lacks the files, or the
            cache cannot be written.
        ValueError: `repository` is not a valid name.
    """
    for layout in layouts:
        folder = _find_in_cache(repository, layout)
        if folder:
            return folder

    listed = _list_files(repository)
    for layout in layouts:
        needed = _choose_files(layout, listed.__contains__)
        if needed:
            configs = [
                name for name in listed if "/" not in name and name.endswith(CONFIG_SUFFIXES)
            ]
            download = partial(_download, repository, configs, needed)
            return run_stoppably(download, f"Downloading {repository}", daemon=True)
    missing = next(names[0] for names in layouts[0] if not set(names) & set(listed))
    raise HubError(f"its repository has no {missing}")


def _choose_files(layout: Layout, exists: Callable[[str], object]) -> list[str] | None:
    """Return the first alternative that exists of each entry, or None if an entry has none."""
    chosen = []
    for alternatives in layout:
        name = next(filter(exists, alternatives), None)
        if name is None:
            return None
        chosen.append(name)
    return chosen


def _find_in_cache(repository: str, layout: Layout) -> Path | None:
    def cached(name: str) -> Path | None:
        path = huggingface_hub.try_to_load_from_cache(repository, name)
        return Path(path) if isinstance(path, str) else None

    names = _choose_files(layout, cached)
    last = cached(names[-1]) if names else None
    if last and all(cached(shard) for shard in _shards(last)):
        return last.parent
    return None


def _shards(weights: Path) -> list[str]:
    """Return the files that an index of weights points to. Any other file points to none."""
    if not weights.name.endswith(INDEX_SUFFIX):
        return []
    return sorted(set(json.loads(weights.read_bytes())["weight_map"].values()))


def _list_files(repository: str) -> list[str]:
    @_explaining_errors()
    def ask() -> list[str]:
        model = huggingface_hub.model_info(repository, timeout=TIMEOUT_SECONDS)
        return [file.rfilename for file in model.siblings or []]

    try:  # the client's time-out alone would start again for each address, and for the reply
        return run_stoppably(
            ask, f"Looking for {repository}", timeout_seconds=TIMEOUT_SECONDS, daemon=True
        )
    except TimeoutError as error:
        raise HubError(UNREACHABLE) from error


@contextmanager
def _explaining_errors() -> Iterator[None]:
    """Replace the client's words, which hold addresses and blame the reader's connection."""
    try:
        yield
    except GatedRepoError as error:
        raise HubError("the Hugging Face Hub gives it only to those granted access") from error
    except RepositoryNotFoundError as error:
        raise HubError("the Hugging Face Hub has no such model, or it is private") from error
    except Exception as error:  # which kinds depends on the client's HTTP library
        is_about_disk = getattr(error, "errno", None) in DISK_ERRORS
        raise HubError(error if is_about_disk else UNREACHABLE) from error


@_explaining_errors()
def _download(repository: str, configs: Sequence[str], needed: Sequence[str]) -> Path:
    """Get the weights last, so that a download which was cut short never looks complete."""
    others = [name for name in configs if name not in needed]
    for name in [*others, *needed]:
        path = Path(huggingface_hub.hf_hub_download(repository, name))
    for shard in _shards(path):
        huggingface_hub.hf_hub_download(repository, shard)
    return path.parent
