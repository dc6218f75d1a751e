"""Loading each network once, and saying what to do when that fails."""

import json
import pickle
import threading
from functools import cache

from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from ..errors import InputError, ModelError
from .catalogue import LONGCLIP, NETWORKS, TRANSNET, model_of, weights_setting
from .encoder import Encoder
from .transnet import WEIGHTS_FILE, TransNet, load_transnet

LOADING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    json.JSONDecodeError,
    pickle.UnpicklingError,
    HFValidationError,
)

_loading = threading.Lock()


def load_network(name: str) -> Encoder | TransNet:
    """Load a listed network, a timm or open_clip model, or a folder that holds one. Once."""
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> Encoder | TransNet:
    if (model := model_of(name)) is None:
        raise InputError(f"backbone {name!r} is not a network")
    try:
        if name == TRANSNET:
            return load_transnet(model)
        from .loaders import load_by_name, load_longclip

        encoder = load_longclip(model) if name == LONGCLIP else load_by_name(model)
    except LOADING_ERRORS as error:
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, LocalEntryNotFoundError):  # whose words blame the reader's connection
            cause = "the connection to the Hugging Face Hub failed or was refused"
        raise ModelError(f"{model} could not be loaded ({cause}). {_remedy(name)}") from error
    if listed := NETWORKS.get(name):
        encoder.size = listed.size
    return encoder


def _remedy(name: str) -> str:
    if name not in NETWORKS:
        return "To use a local copy, download the model's files and give its folder as the backbone"
    what, kind = (WEIGHTS_FILE, "file") if name == TRANSNET else ("the files", "folder")
    return (
        f"To use a local copy, download {what} of {NETWORKS[name].model} from the Hugging Face "
        f"Hub, and set {weights_setting(name)} to the {kind}"
    )
