"""Opening a video, and hiding a flash in it."""

from dataclasses import replace
from pathlib import Path

from ....errors import InputError
from ...resources.bundled import EXAMPLES, PICTURES
from ...resources.jobs import announce
from ...resources.limits import LONGEST_HIDDEN_TEXT
from .. import flashes
from ..forms import Form
from ..settings import FIRST_QUESTION
from ..state import Session
from .registry import action


@action
def open_example(session: Session, form: Form) -> None:
    example = EXAMPLES[form.choice("example", EXAMPLES)]
    session.settings = replace(session.settings, question=example.question)
    session.open_video(example.video, example.video.name, example)


@action
def open_upload(session: Session, form: Form) -> None:
    if any(session.settings.question == example.question for example in EXAMPLES.values()):
        session.settings = replace(session.settings, question=FIRST_QUESTION)
    session.open_video(form.upload("video"), form.file_name("video_name"))


@action
def make_preview(session: Session, _: Form) -> None:
    """For a browser that cannot play a format which most can."""
    job = session.require_clip().preview.job
    if job is None or job.state in ("stopped", "failed"):
        session.make_preview()


@action
def read_again(session: Session, _: Form) -> None:
    """For a video that the server had too little memory to scan."""
    clip = session.require_clip()
    if clip.reading.state == "failed":
        clip.read_again()
        if clip.preview.path is None:
            session.make_preview()
        session.show(clip)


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
