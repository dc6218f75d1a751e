"""Hiding a flash in the open video."""

from pathlib import Path

from ....errors import InputError
from ...resources.bundled import PICTURES
from ...resources.jobs import announce
from ...resources.limits import LONGEST_HIDDEN_TEXT
from .. import flashes
from ..forms import Form
from ..state import Session
from .registry import action


@action
def show_flash(session: Session, form: Form) -> None:
    """Open the form, at the player's time if a flash could go there."""
    clip = session.require_clip()
    if not clip.is_read:
        raise InputError("A flash can be hidden once the video has been read.")
    timeline = clip.video.timeline
    seconds = form.number("playhead")
    if not 0 < seconds < timeline.duration or clip.has_flash_in([int(timeline.frame_at(seconds))]):
        seconds = timeline.duration / 3
    session.open_dialog("flash", seconds=seconds)


@action
def hide_flash(session: Session, form: Form) -> None:
    """Write a copy of the original with the flash in it, and then show that."""
    clip = session.require_clip()
    original = clip.original or clip
    wanted = _read_flash_form(session, form)

    def work(scratch: Path) -> None:
        path, flash = flashes.write_copy(original, wanted, scratch)
        with session.lock:
            announce("Opening the new video")  # ends here if the dialog was closed meanwhile
            session.show(flashes.open_copy(original, path, flash, session.folder))

    session.open_dialog("flash", work, seconds=wanted.at_seconds)


def _read_flash_form(session: Session, form: Form) -> flashes.FlashForm:
    picture = PICTURES[form.choice("picture", PICTURES)]
    if form.text("own"):
        picture = form.upload("own")
    session.pool.limits.check_picture(picture)
    wanted = flashes.FlashForm(
        picture=picture,
        pattern=form.text("pattern"),
        words=form.text("words").strip(),
        at_seconds=form.number("seconds"),
        frames=form.whole_number("frames"),
    )
    if wanted.pattern == "text" and not 0 < len(wanted.words) <= LONGEST_HIDDEN_TEXT:
        raise InputError(f"Type the words to hide, in at most {LONGEST_HIDDEN_TEXT} characters.")
    return wanted


@action
def restore_original(session: Session, _: Form) -> None:
    original = session.require_clip().original
    if original:
        session.show(original)
