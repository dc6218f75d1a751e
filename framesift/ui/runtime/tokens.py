"""Whose quota pays for a GPU. `spaces` reads that from a token in Gradio's current request.

A token expires, so the request that started a job may be too old by the time the job needs a GPU.
"""

from contextvars import ContextVar

import gradio as gr
from gradio.context import LocalContext


class NewestRequest:
    """The newest request of one tab."""

    def __init__(self) -> None:
        self.request: gr.Request | None = None

    def replace(self, request: gr.Request) -> None:
        """Note a request. The jobs that it starts will follow this tab's later ones."""
        self.request = request
        _current.set(self)


_current: ContextVar[NewestRequest | None] = ContextVar("newest_request", default=None)


def use_newest_token() -> None:
    """Inside a job, make its visitor's newest request the current one. An API call has only one."""
    newest = _current.get()
    if newest:
        LocalContext.request.set(newest.request)
