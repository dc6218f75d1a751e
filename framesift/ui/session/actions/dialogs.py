"""The dialogs that show or save what the rows have made."""

import math
import zlib
from functools import partial
from pathlib import Path

from ....comparison.facts import Comparison
from ....comparison.report import report_pixels, write_report
from ....errors import InputError
from ...resources import costs
from ...resources.storage import link
from ...views.downloads import write_zip
from ...views.matrix import draw_matrix
from ...views.snippets import SnippetVideo
from ..forms import Form
from ..state import Session
from .registry import action


@action
def show_frame(session: Session, form: Form) -> None:
    row = session.require_row(form.text("row"))
    index = form.whole_number("index")
    if not row.selection or index not in row.selection.indices:
        raise InputError("That frame is no longer in the row.")

    def work(folder: Path) -> Path:
        path = folder / f"frame-{index}.jpg"
        [image] = row.clip.video.images([index])
        image.save(path, quality=95)
        return path

    session.open_dialog("frame", work, row=row, position=row.selection.indices.index(index))


@action
def show_matrix(session: Session, form: Form) -> None:
    row = session.require_row(form.text("row"))
    backbone = row.clip.free_backbone(row.sampler.needs.backbone or session.settings.backbone)
    picks = row.selection
    if picks:
        session.open_dialog("matrix", lambda folder: draw_matrix(picks, backbone, folder), row=row)


@action
def show_code(session: Session, form: Form) -> None:
    row = session.require_row(form.text("row"))
    clip = row.clip
    if not clip.original:
        video = SnippetVideo(clip.example or clip.video.name, is_example=bool(clip.example))
        session.open_dialog("code", row=row, video=video)
        return

    # Only the server has a copy with a flash. Each copy gets a name of its own to be saved under,
    # or a browser would rename the second, and the code would read the first.
    name = f"flash-{zlib.crc32(bytes(clip.path)):08x}.mp4"

    def work(folder: Path) -> Path:
        return link(clip.path, folder / name)

    session.open_dialog("code", work, row=row, video=SnippetVideo(name))


@action
def show_prompt(session: Session, form: Form) -> None:
    row = session.require_row(form.text("row"))
    asking = session.asking
    exchange = asking.exchange_for(row) if asking else None
    if asking and exchange:
        work = partial(asking.save_pictures, row)
        session.open_dialog("prompt", work, row=row, prompt=exchange.prompt)


@action
def download(session: Session, _: Form) -> None:
    """Zip the rows and their answers as they stand."""
    comparison = session.comparison()

    def work(folder: Path) -> Path:
        _require_picks(comparison)
        frames = sum(map(len, comparison.selections))
        pixels = frames * math.prod(comparison.video.header.size)
        session.pool.reserve_disk(pixels // costs.ZIP_PIXELS_PER_BYTE)
        return write_zip(comparison, folder)

    session.open_dialog("download", work)


@action
def report(session: Session, _: Form) -> None:
    """Write the report of the rows and their answers as they stand."""
    comparison = session.comparison()

    def work(folder: Path) -> Path:
        _require_picks(comparison)
        pixels = report_pixels(comparison)
        session.pool.reserve_disk(pixels // costs.ZIP_PIXELS_PER_BYTE)
        path = folder / "framesift-report.html"
        with session.pool.reserving_memory(pixels * costs.IMAGE_BYTES_PER_PIXEL):
            write_report(comparison, path)
        return path

    session.open_dialog("report", work)


@action
def close_dialog(session: Session, _: Form) -> None:
    session.close_dialog()


def _require_picks(comparison: Comparison) -> None:
    if not comparison.selections:
        raise InputError("No row has frames to download yet.")
