"""Samplers that are no part of framesift: importing one, and standing in for one."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..analysis import Video
from ..errors import InputError
from .base import Choice, Sampler


def class_path(sampler: Sampler) -> str | None:
    """Return package.module.Class for a sampler from outside, and None for one of framesift's."""
    if isinstance(sampler, AbsentSampler):
        return sampler.path
    kind = type(sampler)
    if kind.__module__.startswith(f"{__package__}."):
        return None
    return f"{kind.__module__}.{kind.__qualname__}"


def import_sampler(path: str) -> type[Sampler]:
    """Import package.module.Class. That runs its module, so only the operator may give the path.

    Raises:
        InputError: There is no such class, or it is no sampler that works without arguments.
    """
    if "." not in path or not all(part.isidentifier() for part in path.split(".")):
        raise InputError(f"name your own sampler as package.module.Class; got {path!r}")
    module_name, _, class_name = path.rpartition(".")
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:  # any other error is the module's, and keeps its traceback
        raise InputError(f"sampler {path} cannot be imported: {error}") from error

    sampler = getattr(module, class_name, None)
    if sampler is None:
        raise InputError(f"sampler {path} cannot be imported: {module_name} has no {class_name}")
    if not (inspect.isclass(sampler) and issubclass(sampler, Sampler)):
        raise InputError(f"{path} must be a subclass of framesift.selectors.Sampler")
    _check_is_complete(sampler, path)
    return sampler


def _check_is_complete(sampler: type[Sampler], path: str) -> None:
    for attribute in "name", "title", "description", "source":
        if not isinstance(getattr(sampler, attribute, None), str):
            raise InputError(f"{path} must set its {attribute} to some text")
    if not sampler.name.replace("-", "_").isidentifier():  # it goes into labels and file names
        raise InputError(f"{path} must have a name of one word; got {sampler.name!r}")
    try:
        sampler()
    except TypeError as error:
        raise InputError(f"{path} cannot be made without arguments: {error}") from error


@dataclass(frozen=True, kw_only=True)
class AbsentSampler(Sampler):
    """What a stored file says of a sampler from outside, which opening the file never imports.

    Attributes:
        path: Its package.module.Class.
    """

    name: str  # type: ignore[misc]
    path: str
    stored_settings: Mapping[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.stored_settings)

    def choose(self, video: Video, k: int) -> Choice:
        raise InputError(f"to pick with {self.name}, import {self.path} and pass one of those")
