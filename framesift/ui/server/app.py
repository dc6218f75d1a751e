"""The Gradio app: one custom component that holds the page, and an API."""

import hmac
import importlib
import os
import signal
import sys
import threading
from functools import partial
from typing import Any

import gradio as gr
from gradio.block_function import BlockFunction
from starlette.middleware import Middleware

from ...comparison.templating import STYLES
from ...files import ASSETS
from ..resources import storage
from ..resources.jobs import stop_all
from ..resources.limits import MB, ServerLimits
from ..resources.malloc import share_one_arena
from ..runtime import Runtime, default_runtime
from ..session.store import MOST_SESSIONS, SessionStore
from ..views.rendering import STATIC
from .api import CALLS_AT_ONCE, add_endpoints
from .bridge import add_page
from .login import LoginThrottle
from .request_filter import RequestFilter

CLOSING_SECONDS = 3  # Docker kills a container ten seconds after asking it to stop
# Each API call takes one of Gradio's places while it lasts. The page's actions need some too.
EVENTS_AT_ONCE = 2 * CALLS_AT_ONCE + 40
QUEUE_LENGTH = 200  # on ZeroGPU the default is one
# A scan gives up the GIL thousands of times. Beside a thread that is importing torch, it would wait
# Python's usual 5 ms to get it back each time.
GIL_TURN_SECONDS = 0.0002
# Gradio serves this font itself. Its semi-bold file lacks most Latin letters, so we use bold.
FONTS = gr.themes.LocalFont("Source Sans Pro", weights=(400, 700)), "system-ui", "sans-serif"


class _Blocks(gr.Blocks):
    """A Gradio app that owns its visitors' sessions."""

    def __init__(self, sessions: SessionStore) -> None:
        super().__init__(title="framesift", fill_width=True, analytics_enabled=False)
        self._sessions = sessions

    def close(self, verbose: bool = True) -> None:
        """Stop serving, and end the sessions."""
        super().close(verbose)
        self._sessions.close()

    def validate_inputs(self, block_fn: BlockFunction, inputs: list[Any]) -> None:
        """Let a call over plain HTTP leave out its last arguments, as one by gradio_client may."""
        inputs += [getattr(each, "value", None) for each in block_fn.inputs[len(inputs) :]]


def launch(
    *,
    host: str | None = None,
    port: int | None = None,
    open_browser: bool = False,
    runtime: Runtime | None = None,
    limits: ServerLimits | None = None,
    block: bool = True,
) -> gr.Blocks:
    """Serve the page and its API, behind FRAMESIFT_PASSWORD if that is set.

    Args:
        host: The address to listen on. By default GRADIO_SERVER_NAME, or else loopback.
        port: By default the first that is free from 7860.
        open_browser: Whether to show the page in this machine's browser.
        runtime: Where networks run. By default here, or on ZeroGPU in a Space that has it.
        limits: What the server accepts. By default the FRAMESIFT_LIMIT_* settings.
        block: Whether to serve until Ctrl+C or SIGTERM, or to return at once.

    Returns:
        The app. If it is still running, `local_url` is its address, and `close()` stops it and
        deletes its visitors' files.

    Raises:
        InputError: A FRAMESIFT_LIMIT_* setting is not a whole number.
        OSError: The address or the port cannot be listened on.
    """
    limits = limits or ServerLimits.from_environment()
    if block:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up as Ctrl+C does
    _prepare_process()
    sessions = SessionStore(runtime or default_runtime(), limits)
    password = os.environ.get("FRAMESIFT_PASSWORD")
    served = STATIC, STYLES, ASSETS, sessions.folder
    middleware = [
        Middleware(RequestFilter, pool=sessions.pool, served=served),
        Middleware(LoginThrottle),
    ]
    blocks = _build(sessions)
    blocks.launch(
        server_name=host,
        server_port=port,
        inbrowser=open_browser,
        prevent_thread_lock=True,
        auth=partial(_admits, password) if password else None,
        auth_message="Type any name (it cannot be blank), and the password.",
        app_kwargs={"middleware": middleware},
        allowed_paths=[str(folder) for folder in served],
        max_file_size=limits.upload_mb * MB,
        max_threads=EVENTS_AT_ONCE,
        state_session_capacity=MOST_SESSIONS + EVENTS_AT_ONCE,
        enable_monitoring=False,
        favicon_path=STATIC / "icon.svg",
        theme=gr.themes.Base(font=FONTS),
        footer_links=["api", "settings"],
        run_history=False,
        ssr_mode=False,
    )
    threading.Thread(target=sessions.keep_tidy, name="framesift-tidy", daemon=True).start()
    if block:
        blocks.block_thread()
        stop_all(patience_seconds=CLOSING_SECONDS)
        sessions.close()
    return blocks


def _prepare_process() -> None:
    share_one_arena()
    sys.setswitchinterval(GIL_TURN_SECONDS)
    os.environ["GRADIO_TEMP_DIR"] = str(storage.uploads())
    # Otherwise Gradio summarises its whole log with pandas after every action.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", "1000")
    # Gradio imports matplotlib at the first action, with pyplot too unless a backend is named.
    os.environ.setdefault("MPLBACKEND", "agg")
    importlib.import_module("matplotlib")


def _build(sessions: SessionStore) -> gr.Blocks:
    def leave(request: gr.Request) -> None:
        sessions.leave(request.session_hash)

    blocks = _Blocks(sessions)
    with blocks:
        add_page(sessions)
        blocks.unload(leave)
        add_endpoints(sessions)
    blocks.queue(max_size=QUEUE_LENGTH, api_open=False)
    return blocks


def _admits(password: str, _name: str, given: str) -> bool:
    return hmac.compare_digest(given.encode(), password.encode())
