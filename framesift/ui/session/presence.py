"""What the server knows of a session's browser tab."""

import time
from collections import deque
from dataclasses import dataclass, field

from ..runtime.tokens import NewestRequest

ACTIONS_REMEMBERED = 16  # a tab sends one at a time, but a duplicated tab sends its own


@dataclass
class Presence:
    """Whether the tab is there, and what it has sent.

    Attributes:
        gradio_hash: The name by which Gradio reports a broken line. Each page load has a new one.
        actions_done: The ids of its latest actions, so that one which is sent again is done once.
        is_gone: Whether its line broke, and it has not been heard from since.
        is_owed_work: Whether work was stopped because it had gone. That goes on at its return.
        is_uploading: By its own account, as an upload names no session.
    """

    gradio_hash: str | None = None
    newest_request: NewestRequest = field(default_factory=NewestRequest)
    actions_done: deque[str] = field(default_factory=lambda: deque(maxlen=ACTIONS_REMEMBERED))
    last_seen: float = field(default_factory=time.monotonic)
    is_gone: bool = False
    is_owed_work: bool = False
    is_uploading: bool = False

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self.last_seen
