"""The samplers. A new one is a file here and an entry in `SAMPLERS`."""

from ..errors import InputError
from .aks import AKS
from .base import Choice, Curve, Event, Needs, Option, Pick, QueryMode, Sampler, option
from .bolt import Bolt
from .dpp import DPP
from .infoshot import InfoShot
from .lfs import LFS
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
    "configure",
    "option",
]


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
