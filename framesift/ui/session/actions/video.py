"""Opening a video, and stopping and resuming all the work on it."""

from ...resources.bundled import EXAMPLES
from ..forms import Form
from ..state import Session
from .registry import action


@action
def open_example(session: Session, form: Form) -> None:
    """A click on the example that is already open changes nothing, and keeps its flashes."""
    example = EXAMPLES[form.choice("example", EXAMPLES)]
    clip = session.clip
    if not (clip and clip.as_opened.example == example.name and not clip.reading.error):
        session.open_video(example.video, example.video.name, example)


@action
def open_upload(session: Session, form: Form) -> None:
    session.open_video(form.upload("video"), form.file_name("video_name"))


@action
def open_kept_upload(session: Session, _: Form) -> None:
    kept = session.kept_upload
    if kept:
        session.open_video(kept.path, kept.name)
        session.change_settings(question=kept.question)


@action
def stop(session: Session, _: Form) -> None:
    """Stop all work on the video. A slow row will ask again before it goes on."""
    session.stop()
    session.require_clip().picker.approved_networks.clear()


@action
def resume(session: Session, _: Form) -> None:
    session.resume()


@action
def make_preview(session: Session, _: Form) -> None:
    """For a browser that cannot play a format which most can."""
    clip = session.require_clip()
    job = clip.preview.job
    if job is None or job.state in ("stopped", "failed"):
        session.scheduler.start_preview(clip)


@action
def read_again(session: Session, _: Form) -> None:
    """For a video that the server had too little memory to scan."""
    clip = session.require_clip()
    if clip.reading.state == "failed":
        clip.read_again()
        if clip.preview.path is None:
            session.scheduler.start_preview(clip)
        session.show(clip)
