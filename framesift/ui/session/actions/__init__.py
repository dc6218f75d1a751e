"""All that a visitor can do. An element's `data-action` names one of these functions.

An action gets the session, whose lock is held, and the fields that the browser sent. It refuses by
raising an InputError, and leaves anything slow to a job.
"""

from . import asking, dialogs, hiding, rows, video  # noqa: F401 (which registers their actions)
from .registry import perform

__all__ = ["perform"]
