"""Asking the model."""

from ....vlm import CAPTION_PROMPTS
from ..answers import Asking
from ..forms import Form
from ..state import Session
from .registry import action


@action
def set_question(session: Session, form: Form) -> None:
    question = form.text("question")
    if question != session.settings.question:
        session.pool.limits.check_question(question)
        session.forget_answers()
        session.change_settings(question=question)


@action
def set_model(session: Session, form: Form) -> None:
    model = form.choice("model", session.runtime.model_names)
    session.forget_answers()
    session.change_settings(model=model)


@action
def set_close_ups(session: Session, form: Form) -> None:
    session.forget_answers()
    session.change_settings(close_ups=bool(form.text("close_ups")))


@action
def ask(session: Session, form: Form) -> None:
    """Ask the typed question, or with a `style` ask for a description."""
    session.require_clip()
    set_question(session, form)
    stop_asking(session, form)
    settings = session.settings
    question = CAPTION_PROMPTS.get(form.text("style"), settings.question)
    session.asking = Asking(
        question, session.rows, session.runtime, settings.model, close_ups=settings.close_ups
    )


@action
def stop_asking(session: Session, _: Form) -> None:
    if session.asking:
        session.asking.job.stop()
