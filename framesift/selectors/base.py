"""What a sampler is, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ..analysis import Box, Video
from ..backbones import HSV, TRANSNET, may_read_text
from ..errors import InputError
from ..video import Indices


@dataclass(frozen=True)
class Event:
    """Something brief: when it is on screen, and where."""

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
class Sampler(ABC):
    """A frozen dataclass of options that chooses frames.

    It takes a backbone or a query if it has a field of that name, whose default is its own.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]  # two plain sentences; the first stands alone
    source: ClassVar[str]
    revision: ClassVar[int] = 1  # rises when its picks change, so that no old run is continued

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            if (value := getattr(self, name)) is not None or getattr(type(self), name) is not None:
                object.__setattr__(self, name, declared.checked(name, value))
        if "backbone" in self.settings and not self.accepts_backbone(self.backbone_name):
            raise InputError(f"{self.name} cannot use backbone={self.backbone_name!r}")
        if (query := getattr(self, "query", None)) is not None:
            if not isinstance(query, str):
                raise InputError(f"query must be text, got {query!r}")
            if not may_read_text(self.backbone_name or ""):
                raise InputError(
                    f"a query needs a backbone that reads text, as siglip does; "
                    f"got {self.backbone_name!r}"
                )

    @abstractmethod
    def choose(self, video: Video, k: int) -> Choice:
        """Return exactly `k` distinct frames, the same each time. 1 <= k <= frames."""

    def choose_at_most(self, video: Video, k: int) -> Choice:
        """Return 1 to `k` frames. A sampler that cannot tell when it has enough returns `k`."""
        return self.choose(video, k)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Return the numeric options by name."""
        return {f.name: f.metadata["option"] for f in fields(cls) if "option" in f.metadata}

    @classmethod
    def accepts_backbone(cls, backbone: str | None) -> bool:
        """Say whether it can run with this backbone, or with none."""
        if backbone is None:
            return getattr(cls, "backbone", None) is None
        if not hasattr(cls, "backbone") or not isinstance(backbone, str) or backbone == TRANSNET:
            return False
        return getattr(cls, "query", None) is None or may_read_text(backbone)

    @property
    def backbone_name(self) -> str | None:
        """The backbone that it is set to use, if any."""
        return getattr(self, "backbone", None)

    @property
    def network_name(self) -> str | None:
        """The neural network that it runs, if any."""
        return None if self.backbone_name == HSV else self.backbone_name

    @property
    def needs_query(self) -> bool:
        """Whether its query is blank, to be filled in with the question at hand."""
        query: str | None = getattr(self, "query", None)
        return query is not None and not query.strip()

    @property
    def uses_scan(self) -> bool:
        """Whether it reads `Video.scan`, which then finds the frames' times in the same pass."""
        return self.backbone_name == HSV

    def frames_to_embed(self, video: Video, k: int) -> int:
        """Return the most frames that it will send to a network, which is most of its cost."""
        return 0

    @property
    def settings(self) -> dict[str, Any]:
        """Every field by name."""
        return asdict(self)

    @property
    def changed_settings(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        return {name: v for name, v in self.settings.items() if v != getattr(type(self), name)}

    def asked(self, question: str) -> Self:
        """Return it with the question as its query, if that is blank."""
        return self.with_options({"query": question.strip()}) if self.needs_query else self

    def require_query(self) -> None:
        """Raise a ValueError if its query is blank."""
        if self.needs_query:
            raise InputError(f"{self.name} needs a query: a question, or what to look for")

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Return a copy with some fields changed."""
        if unknown := options.keys() - self.settings.keys():
            takes = ", ".join(self.settings) or "no options"
            raise InputError(f"{self.name} takes no {min(unknown)}; it takes {takes}")
        return replace(self, **options)
