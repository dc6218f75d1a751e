"""The dialogs that show or save what the rows have made."""

import math
from functools import partial
from pathlib import Path

from ....errors import InputError
from ...resources import costs
from ...views.downloads import write_zip
from ...views.matrix import draw_matrix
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
        path = folder / "frame.jpg"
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
    session.open_dialog("code", row=session.require_row(form.text("row")))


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
    """Zip the rows that have picks, with their answers as they stand."""
    selections = {row: row.selection for row in session.rows if row.selection}
    question = session.asking.question if session.asking else ""
    answers = [session.asking.answer_for(row) if session.asking else None for row in selections]

    def work(folder: Path) -> Path:
        if not selections:
            raise InputError("No row has frames to download yet.")
        pixels = sum(len(each) * math.prod(each.video.header.size) for each in selections.values())
        session.pool.reserve_disk(pixels // costs.ZIP_PIXELS_PER_BYTE)
        return write_zip(list(selections.values()), question, answers, folder)

    session.open_dialog("download", work)


@action
def close_dialog(session: Session, _: Form) -> None:
    session.close_dialog()
