"""The samplers. A new one is a file here and an entry in `SAMPLERS`."""

from ..errors import InputError
from .aks import AKS
from .base import Choice, Curve, Event, Needs, Option, Pick, QueryMode, Sampler, option
from .bolt import Bolt
from .dpp import DPP
from .infoshot import InfoShot
from .lfs import LFS
from .outside import import_sampler
from .sift import Sift
from .transnet import TransNet
from .uniform import Uniform
from .vsumm import VSumm

SAMPLERS: dict[str, type[Sampler]] = {
    sampler.name: sampler
    for sampler in (Sift, InfoShot, Uniform, VSumm, TransNet, LFS, Bolt, AKS, DPP)
}

__all__ = [
    "AKS",
    "DPP",
    "LFS",
    "SAMPLERS",
    "Bolt",
    "Choice",
    "Curve",
    "Event",
    "InfoShot",
    "Needs",
    "Option",
    "Pick",
    "QueryMode",
    "Sampler",
    "Sift",
    "TransNet",
    "Uniform",
    "VSumm",
    "add_sampler",
    "configure",
    "option",
]


def add_sampler(path: str) -> str:
    """Import package.module.Class, enter it in `SAMPLERS`, and return its name.

    That runs its module, so the path must never come from a visitor or a stored file.

    Raises:
        InputError: It is no sampler, or another has its name.
    """
    sampler = import_sampler(path)
    if SAMPLERS.setdefault(sampler.name, sampler) is not sampler:
        raise InputError(f"{path} needs a name of its own; {sampler.name!r} is taken")
    return sampler.name


def configure(sampler: str | Sampler, /, **options: object) -> Sampler:
    """Return a sampler, given by name or ready made, with those `options` that are not None.

    Raises:
        InputError: There is no such sampler, or it cannot take one of the options.
    """
    if isinstance(sampler, str) and sampler in SAMPLERS:
        sampler = SAMPLERS[sampler]()
    if not isinstance(sampler, Sampler):
        raise InputError(f"sampler must be one of {', '.join(SAMPLERS)}; got {sampler!r}")
    return sampler.with_options({name: v for name, v in options.items() if v is not None})
