"""Finding an action by its name."""

from collections.abc import Callable, Mapping

from ...resources.jobs import error_message
from ...resources.limits import require_listed
from ..forms import Form
from ..state import Session

Action = Callable[[Session, Form], None]

_actions: dict[str, Action] = {}


def action(function: Action) -> Action:
    """Let the browser call this function by its name."""
    _actions[function.__name__] = function
    return function


@action
def dismiss_notice(_session: Session, _form: Form) -> None:
    """Any action clears the last one's notice, and this one does nothing else."""


def perform(session: Session, name: str, fields: Mapping[str, object]) -> None:
    """Do an action, or leave a notice on the session that says why not.

    Args:
        session: The visitor's.
        name: The action's, as the browser sent it.
        fields: Its form, as the browser sent it.
    """
    with session.lock:
        session.notice = ""
        try:
            require_listed("action", name, _actions)
            _actions[name](session, Form(fields))
        except Exception as error:
            session.notice = error_message(error)
