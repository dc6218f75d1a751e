"""Code that repeats a row's selection, given its video, sampler, budget and range."""

import json
import shlex
from dataclasses import asdict, dataclass

from ...budget import Budget
from ...selectors import Sampler
from ...selectors.outside import class_path
from ...video import TimeRange

BUDGET_FLAGS = {"k": "-k", "fps": "--fps", "max_k": "--max-k"}
RANGE_FLAGS = {"start_seconds": "--start", "end_seconds": "--end"}
OWN_ARGUMENTS = {"backbone", "query"}  # `select` and the command take these directly
PRINTING = """\
for index, seconds, reason in zip(picks.indices, picks.times, picks.reasons):
    print(f"frame {index} at {seconds:.2f} s: {reason}")"""


@dataclass(frozen=True)
class SnippetVideo:
    """A video as its visitor has it: an example's name, or else a file in their own folder."""

    name: str
    is_example: bool = False

    @property
    def in_python(self) -> str:
        return f"framesift.example({self.name!r})" if self.is_example else repr(self.name)

    @property
    def in_shell(self) -> str:
        if self.is_example:
            return f'"$(framesift example {self.name})"'
        return shlex.quote(f"./{self.name}" if self.name.startswith("-") else self.name)


def python(video: SnippetVideo, sampler: Sampler, budget: Budget, time_range: TimeRange) -> str:
    """Return a program that leaves the selection in `picks`, and prints it."""
    imports = ["import framesift"]
    unit, amount = _budget_argument(budget)
    arguments = [video.in_python, f"{unit}={amount!r}"]
    arguments += [f"{name}={seconds!r}" for name, seconds in _range_arguments(time_range).items()]
    settings = [f"{name}={value!r}" for name, value in sampler.changed_settings.items()]
    own_path = class_path(sampler)
    if not own_path and sampler.changed_settings.keys() <= OWN_ARGUMENTS:
        arguments += [f"sampler={sampler.name!r}", *settings]
    else:
        class_name = type(sampler).__name__
        module = type(sampler).__module__ if own_path else "framesift.selectors"
        imports.append(f"from {module} import {class_name}")
        arguments.append(f"sampler={class_name}({', '.join(settings)})")
    return "\n".join([*imports, "", f"picks = framesift.select({', '.join(arguments)})", PRINTING])


def command(video: SnippetVideo, sampler: Sampler, budget: Budget, time_range: TimeRange) -> str:
    """Return a `framesift select` line, quoted for a shell."""
    unit, amount = _budget_argument(budget)
    words = [BUDGET_FLAGS[unit], str(amount)]
    for name, seconds in _range_arguments(time_range).items():
        words += [RANGE_FLAGS[name], str(seconds)]
    words += ["--sampler", class_path(sampler) or sampler.name]
    for option, value in sampler.changed_settings.items():
        if option in OWN_ARGUMENTS:
            words.append(f"--{option}={value}")
        else:
            words += ["--option", f"{option}={json.dumps(value)}"]
    return f"framesift select {video.in_shell} {shlex.join(words)}"


def _range_arguments(time_range: TimeRange) -> dict[str, float]:
    return {name: seconds for name, seconds in asdict(time_range).items() if seconds is not None}


def _budget_argument(budget: Budget) -> tuple[str, float]:
    """Return the name and value of the one argument of `select` that gives this budget."""
    return next((unit, amount) for unit, amount in asdict(budget).items() if amount is not None)
