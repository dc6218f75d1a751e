"""Hiding flashes in the open video, and taking them out again."""

from collections.abc import Sequence
from pathlib import Path

from ....errors import InputError
from ....synflash import PATTERNS
from ....synflash.hiding import Flash
from ...resources.jobs import announce, end_if_stopped
from ...resources.limits import LONGEST_HIDDEN_TEXT
from ...resources.storage import link, new_folder
from .. import flashes
from ..forms import Form
from ..state import Session
from .registry import action


@action
def show_flash(session: Session, form: Form) -> None:
    clip = session.require_clip()
    if not clip.is_read:
        raise InputError("A flash can be hidden once the video has been read.")
    session.flash_form.follow_player(clip, form.number("playhead"))
    session.open_dialog("flash")


@action
def edit_flash(session: Session, form: Form) -> None:
    """Keep what the form holds, for its next opening."""
    kept = session.flash_form
    picture = form.choice("picture", kept.pictures)
    if picture != kept.picture and _is_form_open(session) and not _is_at_work(session):
        session.open_dialog("flash")  # without the refusal of an earlier picture
    kept.picture = picture
    kept.pattern = form.choice("pattern", PATTERNS)
    kept.words = form.text("words")
    kept.at_seconds = form.number("seconds")
    kept.frames = form.whole_number("frames")


@action
def upload_flash_picture(session: Session, form: Form) -> None:
    """Offer the visitor's picture beside ours, and select it. If it is refused, nothing changes."""
    if not _is_form_open(session):
        return  # it was closed during the upload
    if _is_at_work(session):
        raise InputError("Wait until this is done, and then choose the picture again.")
    upload = form.upload("own")
    name = form.file_name("own_name")

    def work(scratch: Path) -> None:
        announce("Reading the picture")
        own = flashes.read_picture(link(upload, new_folder(scratch) / name), scratch, session.pool)
        with session.lock:
            end_if_stopped()  # the dialog may have been closed meanwhile
            session.flash_form.choose_own(own, session.folder)

    session.open_dialog("flash", work)


@action
def hide_flash(session: Session, form: Form) -> None:
    """Add the form's flash to those that the video has."""
    clip = session.require_clip()
    edit_flash(session, form)
    kept = session.flash_form
    if kept.pattern == "text" and not 0 < len(kept.words.strip()) <= LONGEST_HIDDEN_TEXT:
        raise InputError(f"Type the words to hide, in at most {LONGEST_HIDDEN_TEXT} characters.")
    _show_copy_with(session, [*clip.added.values(), kept.to_flash(clip)])


@action
def remove_flash(session: Session, form: Form) -> None:
    """Take out the flash that starts on the frame `first`, and keep the others."""
    added = session.require_clip().added
    first = form.whole_number("first")
    others = [flash for truth, flash in added.items() if truth.first != first]
    if len(others) == len(added):
        raise InputError("That flash is no longer in the video.")
    if others:
        _show_copy_with(session, others)
    else:
        restore_original(session, form)


@action
def restore_original(session: Session, _: Form) -> None:
    original = session.require_clip().original
    if original:
        session.show(original)


def _show_copy_with(session: Session, wanted: Sequence[Flash[Path]]) -> None:
    """Write a copy with these flashes and show it. It is of the original, so quality holds."""
    clip = session.require_clip()
    original = clip.as_opened

    def work(scratch: Path) -> None:
        path, truths = flashes.write_copy(original, wanted, scratch)
        added = dict(zip(truths, wanted, strict=True))
        with session.lock:
            end_if_stopped()  # the dialog may have been closed meanwhile
            session.show(flashes.open_copy(original, path, added, session.folder))

    session.open_dialog("flash", work)


def _is_form_open(session: Session) -> bool:
    return session.dialog is not None and session.dialog.kind == "flash"


def _is_at_work(session: Session) -> bool:
    job = session.dialog.job if session.dialog else None
    return job is not None and job.is_running
