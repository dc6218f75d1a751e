"""The simple data format: what one row says about a video."""

import json
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..text import caseless
from .choices import LETTERS
from .metrics import Interval
from .rows import Fields, fields_of

OPTIONS_BY_OTHER_NAMES = r"choice|candidate|(option|answer)_?[a1]$"


@dataclass(frozen=True)
class Question:
    """With `options` it is multiple choice, and `answer` is a letter."""

    question: str
    answer: str
    options: tuple[str, ...] = ()
    task: str = ""


@dataclass(frozen=True)
class Item:
    """A video, and all that a selection from it is scored against."""

    video: str  # as the data set names it
    path: Path
    events: tuple[Interval, ...] = ()
    clear_events: tuple[Interval, ...] | None = None  # where each event shows well
    group: str = ""
    family: str = ""
    query: str = ""
    questions: tuple[Question, ...] = ()
    caption: str = ""
    caption_events: tuple[str, ...] = ()
    things: int | None = None  # how many different things it shows, if not one for each event

    @property
    def thing_count(self) -> int:
        return self.things or len(self.events)

    @property
    def subject(self) -> tuple[object, ...]:
        """What the rows of one item have in common."""
        return self.path, caseless(self.group), caseless(self.family), self.query

    def joined(self, other: "Item") -> "Item":
        """Add another row's events and questions."""
        if self.caption and other.caption and self.caption != other.caption:
            raise InputError(f'an earlier row gives {self.video} another "caption"')
        if self.things and other.things and self.things != other.things:
            raise InputError(f'an earlier row gives {self.video} another number of "things"')

        def both(name: str) -> Any:
            known = getattr(self, name) or ()
            new = tuple(each for each in getattr(other, name) or () if each not in known)
            return known + new or getattr(self, name)

        lists = ("events", "clear_events", "questions", "caption_events")
        return replace(
            self,
            caption=self.caption or other.caption,
            things=self.things or other.things,
            **{name: both(name) for name in lists},
        )


def item_of(row: Fields, folder: Path, *, has_decimal_commas: bool = False) -> Item:
    """Read a row. Beside its lists, it may hold one event, question and caption event.

    Args:
        row: From `fields_of`.
        folder: What its video's path is relative to.
        has_decimal_commas: Its file writes 1,5 for 1.5, so that 1.200 may be thousands.

    Raises:
        InputError: It names the first field that is wrong.
    """

    def spans(name: str, given: list[Any]) -> tuple[Interval, ...]:
        return tuple(_interval(name, span, has_decimal_commas) for span in given)

    video = row.get("video")
    if not isinstance(video, str) or "\0" in video:
        raise InputError(f'"video" must name a file, got {video!r}')
    events = spans('"events" must be a list of [start, end]', _list(row, "events"))
    if row.keys() & {"start", "end"}:
        events += spans('"start" and "end" must be a span', [[row.get("start"), row.get("end")]])
    stray = [name for name in row if _looks_like_times(name, row[name])]
    if stray and not events:
        raise InputError(f'rename "{stray[0]}": times go in "start" and "end", or in "events"')
    clear = spans('"clear_events" must be a list of [start, end]', _list(row, "clear_events"))
    questions = [fields_of(question) for question in _list(row, "questions")]
    if row.keys() & {"question", "answer"}:
        questions.append(row)
    told = [*_list(row, "caption_events"), *filter(None, [row.get("caption_event")])]
    return Item(
        video=video,
        path=folder / video,
        events=events,
        clear_events=clear if "clear_events" in row else None,
        group=_text("group", row.get("group", "")),
        family=_text("family", row.get("family", "")),
        query=_text("query", row.get("query", "")),
        questions=tuple(map(_question, questions)),
        caption=_text("caption", row.get("caption", "")),
        caption_events=tuple(_text("caption_events", event) for event in told),
        things=_things(row["things"]) if "things" in row else None,
    )


def _looks_like_times(name: str, value: object) -> bool:
    """Say whether ignoring this field would lose an event without a word."""
    is_an_end = re.fullmatch(r"(start|end)_?(time|s|secs?|seconds|ms|frame)", name)
    return bool(is_an_end) or (name == "event" and str(value).startswith("["))


def _list(row: Fields, name: str) -> list[Any]:
    """Return a list, which a spreadsheet's cell holds as JSON."""
    value = row.get(name, [])
    wrong = InputError(f'"{name}" must be a list in JSON, got {value!r}')
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise wrong from error
    if not isinstance(value, list):
        raise wrong
    return value


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f'"{name}" must be text, got {value!r}')
    return str(value).strip()


def _things(value: object) -> int:
    """Read 12, or 12.0, which is how a table with empty cells stores a whole number."""
    match = re.fullmatch(r"([1-9][0-9]{0,8})(\.0+)?", str(value))
    if not match:
        raise InputError(f'"things" must be a whole number, 1 or more; got {value!r}')
    return int(match[1])


def _interval(rule: str, span: object, has_decimal_commas: bool) -> Interval:
    if isinstance(span, list) and len(span) == 2:
        start, end = (read_seconds(time, has_decimal_commas) for time in span)
        if 0 <= start <= end < math.inf:
            return start, end
    raise InputError(f"{rule} in seconds, as 64.5 or 1:04.5, with the start first; got {span!r}")


def read_seconds(time: object, has_decimal_commas: bool = False) -> float:
    """Read 64.5, 64,5, 1:04.5 or 0:01:04.5. Anything else is NaN."""
    if isinstance(time, int | float) and not isinstance(time, bool):
        return float(str(time))  # an int too large for a float becomes infinity
    text = str(time).strip()
    thousands = "." if has_decimal_commas else ","
    if re.fullmatch(rf"[1-9]\d?\d?[{thousands}]\d\d\d", text):
        raise InputError(
            f"{text} may hold decimals or thousands; write {text.replace(thousands, '')}, "
            f"or {text}0 for decimals"
        )
    if not re.fullmatch(r"\d*[.,]?\d+([eE][-+]?\d+)?|\d+(:[0-5]\d){1,2}([.,]\d+)?", text):
        return math.nan
    parts = reversed(text.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 9)


def _question(row: Fields) -> Question:
    for name in "question", "answer":
        if name not in row:
            raise InputError(f'a question needs its "{name}"')
    question = _text("question", row["question"])
    answer = _text("answer", row["answer"])
    task = _text("task", row.get("task", ""))
    options = [_text("options", each) for each in _list(row, "options") or _option_columns(row)]
    if len(options) > len(LETTERS) or not all(options):
        raise InputError(f"options must be at most {len(LETTERS)}, none blank; got {options!r}")
    if not options:
        for name in row:
            if re.match(OPTIONS_BY_OTHER_NAMES, name):
                raise InputError(f'rename "{name}" to "options", or to "option a" and so on')
        return Question(question, answer, task=task)
    bare = _without_letters(options)
    return Question(question, _letter(answer, options, bare), tuple(bare), task)


def _option_columns(row: Fields) -> list[Any]:
    """Read columns A, B, ... or option A, option B, ... up to the last that is filled."""
    cells = [row.get(f"option_{letter}", row.get(letter, "")) for letter in LETTERS[:10].lower()]
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def _without_letters(options: list[str]) -> list[str]:
    """Drop "A. ", "B. " and so on if every option starts with its own."""
    bare = [
        match[1]
        for letter, option in zip(LETTERS, options, strict=False)
        if (match := re.fullmatch(rf"\(?{letter}[.):]\s*(.+)", option, re.DOTALL))
    ]
    return bare if len(bare) == len(options) else options


def _letter(answer: str, options: list[str], bare: list[str]) -> str:
    """Find the option that an answer names, by its text or by its letter."""
    letters = LETTERS[: len(options)]
    by_letter = [letter for letter in letters if answer.upper().strip("(.)") == letter]
    if by_letter and (bare != options or answer.startswith("(")):
        return by_letter[0]
    named = list(zip(letters, options, bare, strict=True))
    by_text = [letter for letter, *texts in named if answer in texts] or [
        letter for letter, *texts in named if answer.casefold() in map(str.casefold, texts)
    ]
    if by_text and by_letter and by_letter[0] not in by_text:
        raise InputError(
            f'"answer" {answer!r} is the text of one option and the letter of another; '
            f"write ({by_text[0]}) or ({by_letter[0]})"
        )
    if not by_text + by_letter:
        raise InputError(f'"answer" must be a letter or one of {bare!r}, got {answer!r}')
    return (by_letter + by_text)[0]
