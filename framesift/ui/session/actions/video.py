"""Opening a video."""

from dataclasses import replace

from ...resources.bundled import EXAMPLES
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
