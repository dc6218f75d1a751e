"""The endpoint for programs."""

from typing import Any

import gradio as gr

from ..analysis import Video
from ..selection import DEFAULT_K, select
from ..selectors import SAMPLERS
from .jobs import explain
from .runtime import Runtime
from .settings import require_showable

CALLS_AT_ONCE = 4


def add_select_endpoint(runtime: Runtime) -> None:
    """Add /select to the Blocks being built. Its components only give the arguments their types."""

    def select_frames(video: str | None, sampler: str, k: int) -> dict[str, Any]:
        try:
            if video is None:
                raise ValueError("video is required")
            require_showable(k or DEFAULT_K)
            return select(Video(video, embedder=runtime.embedder), k=k, sampler=sampler).to_dict()
        except Exception as error:
            raise gr.Error(explain(error), print_exception=False) from error

    gr.Button(visible=False).click(
        select_frames,
        inputs=[
            gr.File(label="video", visible=False),
            gr.Dropdown(list(SAMPLERS), value="sift", label="sampler", visible=False),
            gr.Number(DEFAULT_K, precision=0, label="k", visible=False),
        ],
        outputs=gr.JSON(label="selection", visible=False),
        api_name="select",
        api_description="Pick k frames. Returns the object that `framesift select --json` prints.",
        concurrency_limit=CALLS_AT_ONCE,
    )
