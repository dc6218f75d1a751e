"""Asking the model."""

from ....errors import InputError
from ....vlm import CAPTION_PROMPTS
from ..asking import Asking
from ..forms import Form
from ..state import Session
from .registry import action


@action
def set_question(session: Session, form: Form) -> None:
    question = form.text("question")
    session.pool.limits.check_question(question)
    session.change_settings(question=question)


@action
def set_model(session: Session, form: Form) -> None:
    session.change_settings(model=form.choice("model", session.runtime.model_names))


@action
def set_close_ups(session: Session, form: Form) -> None:
    session.change_settings(close_ups=bool(form.text("close_ups")))


@action
def ask(session: Session, form: Form) -> None:
    """Ask the typed question, or with a `style` ask for a description.

    This alone replaces the answers to the last question.
    """
    session.require_clip()
    set_question(session, form)
    settings = session.settings
    question = CAPTION_PROMPTS.get(form.text("style"), settings.question).strip()
    if not question:
        raise InputError("Type a question first.")
    if session.asking:
        session.asking.job.stop()
    session.asking = Asking(
        question, session.rows, session.runtime, settings.model, close_ups=settings.close_ups
    )
