"""The Gradio app: one custom component that holds the page, and an API."""

import importlib
import os
import sys

import gradio as gr

from .api import add_endpoints
from .bridge import STATIC, add_page
from .bundled import ASSETS
from .runtime import Runtime, default_runtime
from .visits import KEEP_SECONDS, TIDY_SECONDS, Visits

QUEUE_LENGTH = 200  # on ZeroGPU the default is one
# A scan gives up the GIL thousands of times. Beside a thread that is importing torch, it would wait
# Python's usual 5 ms to get it back each time.
GIL_TURN_SECONDS = 0.0002
# Gradio serves this font itself. Its semi-bold file lacks most Latin letters, so we use bold.
FONTS = gr.themes.LocalFont("Source Sans Pro", weights=(400, 700)), "system-ui", "sans-serif"


def build(visits: Visits) -> gr.Blocks:
    def leave(request: gr.Request) -> None:
        visits.leave(request.session_hash)

    blocks = gr.Blocks(
        title="framesift",
        fill_width=True,
        analytics_enabled=False,
        delete_cache=(TIDY_SECONDS, KEEP_SECONDS),
    )
    with blocks:
        add_page(visits)
        blocks.unload(leave)
        add_endpoints(visits.runtime)
    blocks.queue(max_size=QUEUE_LENGTH, api_open=False)
    return blocks


def launch(
    *,
    host: str | None = None,
    port: int | None = None,
    open_browser: bool = False,
    runtime: Runtime | None = None,
    block: bool = True,
) -> gr.Blocks:
    """Serve the page. Unless told otherwise, Gradio takes loopback and a free port from 7860."""
    sys.setswitchinterval(GIL_TURN_SECONDS)
    # Otherwise Gradio summarises its whole log with pandas after every action.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", "1000")
    # Gradio imports matplotlib at the first action, with pyplot too unless a backend is named.
    os.environ.setdefault("MPLBACKEND", "agg")
    importlib.import_module("matplotlib")
    visits = Visits(runtime or default_runtime())
    blocks = build(visits)
    blocks.launch(
        server_name=host,
        server_port=port,
        inbrowser=open_browser,
        prevent_thread_lock=not block,
        allowed_paths=[str(folder) for folder in (STATIC, ASSETS, visits.folder)],
        favicon_path=STATIC / "icon.svg",
        theme=gr.themes.Base(font=FONTS),
        footer_links=["api", "settings"],
        run_history=False,
        ssr_mode=False,
    )
    return blocks
