"""The Gradio app: one custom component that holds the page, and an API."""

import hmac
import importlib
import os
import signal
import sys
from functools import partial
from typing import Any

import gradio as gr
from gradio.blocks import BlockFunction
from starlette.middleware import Middleware

from ..files import ASSETS
from . import storage
from .api import CALLS_AT_ONCE, add_endpoints
from .bridge import STATIC, add_page
from .gate import Gate
from .jobs import stop_all
from .limits import MB, Limits
from .login import LoginThrottle
from .room import limit_malloc_arenas
from .runtime import Runtime, default_runtime
from .visits import MOST_VISITS, Visits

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
    """Lets a call over plain HTTP leave out its last arguments, as one by gradio_client may."""

    def validate_inputs(self, block_fn: BlockFunction, inputs: list[Any]) -> None:
        inputs += [component.value for component in block_fn.inputs[len(inputs) :]]


def build(visits: Visits) -> gr.Blocks:
    def leave(request: gr.Request) -> None:
        visits.leave(request.session_hash)

    blocks = _Blocks(title="framesift", fill_width=True, analytics_enabled=False)
    with blocks:
        add_page(visits)
        blocks.unload(leave)
        add_endpoints(visits)
    blocks.queue(max_size=QUEUE_LENGTH, api_open=False)
    return blocks


def launch(
    *,
    host: str | None = None,
    port: int | None = None,
    open_browser: bool = False,
    runtime: Runtime | None = None,
    limits: Limits | None = None,
    block: bool = True,
) -> gr.Blocks:
    """Serve the page on `host`, GRADIO_SERVER_NAME or loopback, at a free port from 7860."""
    limit_malloc_arenas()
    limits, password = limits or Limits.from_environment(), os.environ.get("FRAMESIFT_PASSWORD")
    if block:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up as Ctrl+C does
    os.environ["GRADIO_TEMP_DIR"] = str(storage.uploads())
    sys.setswitchinterval(GIL_TURN_SECONDS)
    # Otherwise Gradio summarises its whole log with pandas after every action.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", "1000")
    # Gradio imports matplotlib at the first action, with pyplot too unless a backend is named.
    os.environ.setdefault("MPLBACKEND", "agg")
    importlib.import_module("matplotlib")
    visits = Visits(runtime or default_runtime(), limits)
    served = STATIC, ASSETS, visits.folder
    blocks = build(visits)
    blocks.launch(
        server_name=host,
        server_port=port,
        inbrowser=open_browser,
        prevent_thread_lock=True,
        auth=partial(_admits, password) if password else None,
        auth_message="Type any name (it cannot be blank), and the password.",
        app_kwargs={
            "middleware": [
                Middleware(Gate, room=visits.room, served=served),
                Middleware(LoginThrottle),
            ]
        },
        allowed_paths=[str(folder) for folder in served],
        max_file_size=limits.upload_mb * MB,
        max_threads=EVENTS_AT_ONCE,
        state_session_capacity=MOST_VISITS + EVENTS_AT_ONCE,
        enable_monitoring=False,
        favicon_path=STATIC / "icon.svg",
        theme=gr.themes.Base(font=FONTS),
        footer_links=["api", "settings"],
        run_history=False,
        ssr_mode=False,
    )
    if block:
        blocks.block_thread()
        stop_all(patience_seconds=CLOSING_SECONDS)
    return blocks


def _admits(password: str, _name: str, given: str) -> bool:
    return hmac.compare_digest(given.encode(), password.encode())
