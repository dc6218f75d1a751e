"""What a sampler is, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import Enum, auto
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ..analysis import Box, Video
from ..backbones import HSV, may_be_backbone, may_read_text
from ..errors import InputError
from ..video import Indices


@dataclass(frozen=True)
class Event:
    """Something that comes and goes: when it is on screen, and where."""

    start_seconds: float
    end_seconds: float
    box: Box


@dataclass(frozen=True)
class Pick:
    """A chosen frame. `reason` is for people; `role` is one word, for programs."""

    index: int
    reason: str
    role: str
    event: Event | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """The score behind a sampler's picks, at the frames that it looked at."""

    label: str
    indices: Indices
    values: NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Choice:
    """A sampler's picks in any order, with its scores and the first frame of each shot."""

    picks: list[Pick]
    curve: Curve | None = None
    shot_starts: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Option:
    """A number that a user may set. The bounds are inclusive; whole bounds mean whole numbers."""

    help: str
    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int)

    def checked(self, name: str, value: object) -> float:
        """Return the value as a plain int or float, or raise an InputError that names it."""
        kind = Integral if self.is_whole else Real
        if isinstance(value, kind) and not isinstance(value, bool):
            number = int(value) if isinstance(value, Integral) and self.is_whole else float(value)
            if self.low <= number <= self.high:
                return number
        allowed = f"{'a whole number' if self.is_whole else 'a number'} from {self.low:g}"
        raise InputError(f"{name} must be {allowed} to {self.high:g}, got {value!r}")


def option(default: float | None, help: str, low: float, high: float) -> Any:
    """Declare a sampler's numeric field, so that it is checked and the page can offer it."""
    return field(default=default, metadata={"option": Option(help, low, high)})


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a sampler uses, so that a caller can load it, cache it and allow for its cost.

    Attributes:
        scan: It reads `Video.scan`, which finds the frames' times in the same pass.
        outline: It reads `Video.outline`, which is made from the scan.
        backbone: What it describes frames with, if it has a choice of that.
        network: The neural network that it runs, if any.
    """

    scan: bool = False
    outline: bool = False
    backbone: str | None = None
    network: str | None = None

    @classmethod
    def of_backbone(cls, backbone: str | None) -> "Needs":
        """Return what it takes to use a backbone: the scan for histograms, or else a network."""
        if backbone == HSV:
            return cls(scan=True, backbone=backbone)
        return cls(backbone=backbone, network=backbone)


class QueryMode(Enum):
    """What a sampler looks for. Its `query` field spells these as None, blank text and text."""

    NOTHING = auto()
    THE_QUESTION = auto()  # whichever is asked: `Sampler.asked` fills it in
    GIVEN_TEXT = auto()

    @classmethod
    def of(cls, query: object) -> "QueryMode":
        """Return the mode that a `query` field spells, or raise an InputError if it is no text."""
        if query is None:
            return cls.NOTHING
        if not isinstance(query, str):
            raise InputError(f"query must be text, got {query!r}")
        return cls.GIVEN_TEXT if query.strip() else cls.THE_QUESTION


@dataclass(frozen=True, kw_only=True)
class Sampler(ABC):
    """A frozen dataclass of options that chooses frames.

    Its fields declare what it takes: `backbone`, `query`, and numbers made with `option`. One that
    uses more than its backbone says so in `needs`.

    Raises:
        InputError: An option is out of bounds, or it cannot use the backbone or the query.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]  # two plain sentences; the first stands alone
    source: ClassVar[str]
    revision: ClassVar[int] = 1  # rises when its picks change, so that no old run is continued

    def __post_init__(self) -> None:
        self._check_options()
        backbone = self.needs.backbone
        if "backbone" in self.defaults() and not self.accepts_backbone(backbone):
            raise InputError(f"{self.name} cannot use backbone={backbone!r}")
        if self.query_mode is not QueryMode.NOTHING and not may_read_text(backbone or ""):
            raise InputError(
                f"a query needs a backbone that reads text, as siglip does; got {backbone!r}"
            )

    def _check_options(self) -> None:
        for name, declared in self.options().items():
            value = self._values[name]
            is_left_unset = value is None and self.defaults()[name] is None
            if not is_left_unset:
                object.__setattr__(self, name, declared.checked(name, value))

    # Choosing

    @abstractmethod
    def choose(self, video: Video, k: int) -> Choice:
        """Return exactly `k` distinct frames, the same each time. 1 <= k <= frames."""

    def choose_at_most(self, video: Video, k: int) -> Choice:
        """Return 1 to `k` frames. A sampler that cannot tell when it has enough returns `k`."""
        return self.choose(video, k)

    # What it needs

    @property
    def needs(self) -> Needs:
        """What it uses, as it is set now. By default, its backbone and nothing else."""
        return Needs.of_backbone(self._values.get("backbone"))

    def frames_to_embed(self, video: Video, k: int) -> int:
        """Return the most frames that it will send to a network, which is most of its cost."""
        return 0

    @classmethod
    def accepts_backbone(cls, backbone: str | None) -> bool:
        """Say whether it can run with this backbone, or with none."""
        defaults = cls.defaults()
        if backbone is None:
            return defaults.get("backbone") is None
        if "backbone" not in defaults or not isinstance(backbone, str):
            return False
        always_has_query = defaults.get("query") is not None
        return may_read_text(backbone) if always_has_query else may_be_backbone(backbone)

    # Its query

    @property
    def query_mode(self) -> QueryMode:
        """What it looks for."""
        return QueryMode.of(self._values.get("query"))

    @property
    def needs_query(self) -> bool:
        """Whether it cannot choose until it is given a query, or `asked` a question."""
        return self.query_mode is QueryMode.THE_QUESTION

    def asked(self, question: str) -> Self:
        """Return it with the question as its query, if it needs one."""
        return self.with_options({"query": question.strip()}) if self.needs_query else self

    def require_query(self) -> None:
        """Raise an InputError if it still needs a query."""
        if self.needs_query:
            raise InputError(f"{self.name} needs a query: a question, or what to look for")

    # Its fields

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Return every field's default by name."""
        return {each.name: each.default for each in fields(cls)}

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Return the numeric options by name."""
        return {f.name: f.metadata["option"] for f in fields(cls) if "option" in f.metadata}

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of every field by name."""
        return asdict(self)

    @property
    def changed_settings(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        defaults = self.defaults()
        return {name: value for name, value in self.settings.items() if value != defaults[name]}

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Return a copy with some fields changed.

        Raises:
            InputError: It has no such field, or cannot take such a value.
        """
        unknown = options.keys() - self.defaults().keys()
        if unknown:
            takes = ", ".join(self.defaults()) or "no options"
            raise InputError(f"{self.name} takes no {min(unknown)}; it takes {takes}")
        return replace(self, **options)

    @property
    def _values(self) -> dict[str, Any]:
        """Like `settings`, but with nothing copied: a field may hold a whole model."""
        return {each.name: getattr(self, each.name) for each in fields(self)}
