"""Reading a data set, and finding all that is wrong with it in one pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..synflash.benchmark import DATA_NAME
from ..video import VIDEO_SUFFIXES, find_videos
from .items import Item, item_of
from .layouts import LAYOUTS
from .rows import Fields, fields_of, read_rows


class DataError(InputError):
    """A data set cannot be used. Each of `problems` names a place and its cause."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def read_items(*data: Path, layout: str | None = None, videos: Path | None = None) -> list[Item]:
    """Read data files, or those in benchmarks' folders. Rows about one video become one item.

    Args:
        data: Files of JSON Lines, JSON, CSV or Parquet, or folders that hold a data.jsonl.
        layout: The public benchmark that they are from, if they are not in the simple format.
        videos: The videos' folder, by default the file's. A `layout`'s may be anywhere below it.

    Raises:
        DataError: It names every malformed row, and then every missing video.
        OSError: A data file cannot be opened.
    """
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"layout must be one of {', '.join(LAYOUTS)}; got {layout!r}")
    items: list[Item] = []
    problems: list[str] = []
    for path in data:
        file = path / DATA_NAME if path.is_dir() else path
        try:
            items += _read_file(file, layout, videos or file.parent, problems)
        except InputError as error:
            problems.append(f"{file}: {error}")
    if problems:
        raise DataError([*problems, *missing_videos(items)])
    # Scores go by a video's name, which two data sets may give to different files.
    files = Counter(video for video, _ in {(item.video, item.path) for item in items})
    return [replace(i, video=str(i.path)) if files[i.video] > 1 else i for i in items]


def missing_videos(items: Iterable[Item]) -> Iterator[str]:
    """Yield a line for each video that is not there."""
    for path in dict.fromkeys(item.path for item in items):
        if not path.is_file():
            yield f"{path}: no such file"


def _read_file(file: Path, layout: str | None, folder: Path, problems: list[str]) -> list[Item]:
    """Return a file's items, and add what is wrong with its rows to `problems`."""
    rows = read_rows(file)
    known_problems = len(problems)
    namesakes = defaultdict(list)
    if layout:
        for video in find_videos(folder):
            namesakes[video.stem].append(video)

    items: dict[object, Item] = {}
    names: dict[str, None] = {}
    for row in rows:
        try:
            fields = fields_of(row.content)
            names |= dict.fromkeys(fields)
            simple = _translated(fields, layout) if layout else fields
            if simple is None:
                continue
            item = item_of(simple, folder, has_decimal_commas=row.has_decimal_commas)
            if layout:
                item = _located(item, namesakes, file.stem)
            earlier = items.get(item.subject)
            items[item.subject] = earlier.joined(item) if earlier else item
        except InputError as error:
            problems.append(f"{file}, {row.place}: {error}")

    problems += [
        f'{file}: {item.video} has "caption_events" but no "caption"'
        for item in items.values()
        if item.caption_events and not item.caption
    ]
    if len(problems) == known_problems:
        _check_purpose(list(items.values()), list(names))
    return list(items.values())


def _check_purpose(items: list[Item], names: list[str]) -> None:
    """Refuse a file that would score nothing because its columns have other names."""
    if not items:
        raise InputError("it has no rows")
    is_scored = any(item.events or item.questions or item.caption_events for item in items)
    if not is_scored and set(names) - {"video", "events", "group", "family", "query", "things"}:
        raise InputError(
            'nothing to score: expected "events", "start" and "end", "question" and "answer", or '
            f'"caption_events", but found {", ".join(names)}'
        )


def _translated(fields: Fields, layout: str) -> Fields | None:
    try:
        return LAYOUTS[layout](fields)
    except (LookupError, TypeError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"not a row of {layout}: {cause}") from error


def _located(item: Item, namesakes: dict[str, list[Path]], likely_folder: str) -> Item:
    """Public sets leave out a video's suffix and folder, which differ from copy to copy."""
    name = Path(item.video)
    found = namesakes[name.stem if name.suffix.lower() in VIDEO_SUFFIXES else name.name]
    found = [path for path in found if path.parent.name == likely_folder] or found
    if len(found) > 1:
        raise InputError(f"{item.video} may be {found[0]} or {found[1]}; narrow the videos' folder")
    return replace(item, path=found[0]) if found else item
