"""Loading each network once, and saying what to do when that fails."""

from pickle import UnpicklingError

from safetensors import SafetensorError

from ..errors import InputError, ModelError
from ..loading import LoadedOnce, turn_to_build
from .catalogue import LONGCLIP, NETWORKS, TRANSNET, weights_setting, weights_source
from .encoder import Encoder
from .transnet import WEIGHTS_FILE, TransNet, load_transnet

# What the libraries raise for missing, damaged or foreign files.
LOADING_ERRORS = (
    OSError,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
    UnpicklingError,
    SafetensorError,
)


def load_network(name: str) -> Encoder | TransNet:
    """Return a network, loading it on the first call.

    Args:
        name: A listed network, a timm or open_clip model, or a folder that holds one.

    Raises:
        InputError: The name is none of these.
        ModelError: Its files cannot be downloaded or read.
    """
    return _networks.get(name)


def _load(name: str) -> Encoder | TransNet:
    model = weights_source(name)
    if model is None:
        raise InputError(f"backbone {name!r} is not a network")
    try:
        if name == TRANSNET:
            return load_transnet(model)
        with turn_to_build():
            from .loaders import load_by_name, load_longclip

        encoder = load_longclip(model) if name == LONGCLIP else load_by_name(model)
    except (InputError, InterruptedError):  # a wrong name, or a listener that stops a download
        raise
    except LOADING_ERRORS as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"{model} could not be loaded ({cause}). {_remedy(name)}") from error
    if name in NETWORKS:
        encoder.size = NETWORKS[name].size
    return encoder


_networks = LoadedOnce(_load)


def _remedy(name: str) -> str:
    if name not in NETWORKS:
        return "To use a local copy, download the model's files and give its folder as the backbone"
    what = WEIGHTS_FILE if name == TRANSNET else "the files"
    kind = "file" if name == TRANSNET else "folder"
    return (
        f"To use a local copy, download {what} of {NETWORKS[name].model} from the Hugging Face "
        f"Hub, and set {weights_setting(name)} to the {kind}"
    )
