"""The samplers. A new one is a file here and an entry in `SAMPLERS`."""

from .base import Choice, Curve, Event, Option, Pick, Sampler, option
from .infoshot import InfoShot
from .sift import Sift
from .uniform import Uniform

SAMPLERS: dict[str, type[Sampler]] = {
    sampler.name: sampler for sampler in (Sift, InfoShot, Uniform)
}

__all__ = [
    "SAMPLERS",
    "Choice",
    "Curve",
    "Event",
    "InfoShot",
    "Option",
    "Pick",
    "Sampler",
    "Sift",
    "Uniform",
    "configure",
    "option",
]


def configure(sampler: str | Sampler, /, **options: object) -> Sampler:
    """Return a sampler, given by name or ready made, with those `options` that are not None."""
    if isinstance(sampler, str) and sampler in SAMPLERS:
        sampler = SAMPLERS[sampler]()
    if not isinstance(sampler, Sampler):
        raise ValueError(f"sampler must be one of {', '.join(SAMPLERS)}; got {sampler!r}")
    return sampler.with_options({name: v for name, v in options.items() if v is not None})
