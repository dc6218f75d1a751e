"""The report: one HTML file that holds its own styles and pictures."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from PIL import Image

from ..analysis import Box
from ..close_ups import draw_views, enlarged_box, plan_close_ups
from ..errors import InputError
from ..files import atomic_write
from ..selectors import Pick
from ..version import VERSION
from .conclusion import CONTENTS, REPEATS
from .facts import ComparedRow, Comparison
from .templating import SHARED_SHEETS, STYLES, environment
from .verdicts import catching_frames

# The pictures share these, which keeps the file to a few megabytes whatever the budget.
TOTAL_PIXELS = 14_000_000
MOST_PIXELS = 640 * 360  # in one picture
MOST_PICKS = 1000  # of more, each row shows only some
JPEG_QUALITY = 78

SIGNATURE = b'<meta name="generator" content="framesift '
HEAD_BYTES = 500  # in which a report has its signature


@dataclass(frozen=True)
class Tile:
    """A pick as the report shows it.

    Attributes:
        pick: Its frame, reason and event.
        is_repeat: Whether it repeats an earlier pick.
        is_sent_last: Whether the model was pointed to it.
        close_up: The part of it that the model got enlarged, if any.
    """

    pick: Pick
    is_repeat: bool
    is_sent_last: bool
    close_up: Box | None


def write_report(comparison: Comparison, path: Path) -> None:
    """Write the report of a comparison in which at least one row has picks.

    Raises:
        InputError: As `check_replaceable` does.
        VideoError: The frames can no longer be read.
        OSError: The file cannot be written.
    """
    step = math.ceil(sum(map(len, comparison.selections)) / MOST_PICKS)
    tiles = [_tiles(comparison, row, step) for row in comparison.rows]
    sheets = (sheet.read_text("utf-8") for sheet in (*SHARED_SHEETS, STYLES / "report.css"))
    html = (
        environment()
        .get_template("report.html")
        .render(
            comparison=comparison,
            tiles=tiles,
            pictures=_pictures(comparison, [tile for row in tiles for tile in row]),
            REPEATS=REPEATS,
            CONTENTS=CONTENTS,
            styles=Markup("\n".join(sheets)),
            version=VERSION,
        )
    )
    check_replaceable(path)
    with atomic_write(path) as partial:
        partial.write_text(html, "utf-8", errors="replace")  # a file's name may not be text


def check_replaceable(path: Path) -> None:
    """Raise an InputError if there is anything at `path` but an earlier report."""
    if path.is_file():
        with path.open("rb") as file:
            if SIGNATURE in file.read(HEAD_BYTES):
                return
    if path.exists():
        raise InputError(f"{path} is not a report, and would be overwritten; choose another name")


def report_pixels(comparison: Comparison) -> int:
    """Return the most pixels that a report's pictures hold, if every pick has a close-up."""
    return min(TOTAL_PIXELS, 2 * MOST_PIXELS * sum(map(len, comparison.selections)))


def _tiles(comparison: Comparison, row: ComparedRow, step: int) -> list[Tile]:
    """Return every `step`th of a row's picks, and all that hold a known flash or a sure event."""
    if row.selection is None:
        return []
    picks = row.selection.picks
    # A row that was not asked has its close-ups shown too, as what a model would get.
    has_close_ups = comparison.question.close_ups if comparison.question else comparison.close_ups
    events = plan_close_ups(picks) if has_close_ups else {}
    catching = catching_frames(row.selection, comparison.flashes)
    repeats = row.repeats or [False] * len(picks)
    return [
        Tile(pick, is_repeat, pick.index in events, enlarged_box(events.get(pick.index)))
        for place, (pick, is_repeat) in enumerate(zip(picks, repeats, strict=True))
        if place % step == 0 or pick.role == "event" or pick.index in catching
    ]


def _pictures(comparison: Comparison, tiles: Sequence[Tile]) -> dict[tuple[int, Box | None], str]:
    """Return each picture as a data URL, by its frame and the box that it enlarges."""
    views: list[tuple[int, Box | None]] = [(tile.pick.index, None) for tile in tiles]
    views += [(tile.pick.index, tile.close_up) for tile in tiles if tile.close_up]
    max_pixels = min(MOST_PIXELS, TOTAL_PIXELS // len(views))
    images = draw_views(comparison.video, set(views), max_pixels)
    return {view: _data_url(image) for view, image in images.items()}


def _data_url(image: Image.Image) -> str:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
