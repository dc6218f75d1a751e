"""Loading each network once, and saying what to do when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError

from safetensors import SafetensorError

from ..errors import InputError, ModelError
from ..loading import LoadedOnce, turn_to_build
from .catalog import LONGCLIP, NETWORKS, TRANSNET, may_be_backbone, weights_setting, weights_source
from .encoder import Encoder
from .transnet import WEIGHTS_FILE, TransNetV2, load_transnet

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


def get_encoder(backbone: str) -> Encoder:
    """Return a backbone's network, loading it on the first call.

    Args:
        backbone: A listed name, a timm or open_clip model, or a folder that holds one.

    Raises:
        InputError: The name is none of these.
        ModelError: Its files cannot be downloaded or read.
    """
    return _encoders.get(backbone)


def get_transnet() -> TransNetV2:
    """Return TransNet, loading it on the first call, or raise a ModelError."""
    return _transnets.get(TRANSNET)


def _load_encoder(backbone: str) -> Encoder:
    if not may_be_backbone(backbone):
        raise InputError(f"{backbone!r} is not a backbone")
    with _weights_of(backbone) as source:
        with turn_to_build():
            from .loaders import load_by_name, load_longclip

        encoder = load_longclip(source) if backbone == LONGCLIP else load_by_name(source)
    if backbone in NETWORKS:
        encoder.size = NETWORKS[backbone].size
    return encoder


def _load_transnet(name: str) -> TransNetV2:
    with _weights_of(name) as source:
        return load_transnet(source)


_encoders = LoadedOnce(_load_encoder)
_transnets = LoadedOnce(_load_transnet)


@contextmanager
def _weights_of(name: str) -> Iterator[str]:
    """Give where a network's weights are, and turn a failure to load them into a ModelError."""
    source = weights_source(name)
    if source is None:
        raise InputError(f"backbone {name!r} is not a network")
    try:
        yield source
    except (InputError, InterruptedError):  # a wrong name, or a listener that stops a download
        raise
    except LOADING_ERRORS as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"{source} could not be loaded ({cause}). {_remedy(name)}") from error


def _remedy(name: str) -> str:
    if name not in NETWORKS:
        return "To use a local copy, download the model's files and give its folder as the backbone"
    what = WEIGHTS_FILE if name == TRANSNET else "the files"
    kind = "file" if name == TRANSNET else "folder"
    return (
        f"To use a local copy, download {what} of {NETWORKS[name].model} from the Hugging Face "
        f"Hub, and set {weights_setting(name)} to the {kind}"
    )
