"""The endpoints for programs."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import gradio as gr

from ..analysis import Video
from ..selection import DEFAULT_K, Selection, select
from ..selectors import SAMPLERS
from ..vlm import ask
from .jobs import Job
from .runtime import Runtime
from .settings import require_showable

CALLS_AT_ONCE = 4
GLANCE_SECONDS = 0.05

Reply = dict[str, Any]


def add_endpoints(runtime: Runtime) -> None:
    """Add /select and /ask to the Blocks being built. Components give the arguments their types."""

    def pick(video: str | None, sampler: str, k: int) -> Selection:
        if video is None:
            raise ValueError("video is required")
        require_showable(k or DEFAULT_K)
        return select(Video(video, embedder=runtime.embedder), k=k, sampler=sampler)

    async def select_frames(video: str | None, sampler: str, k: int) -> AsyncIterator[Reply]:
        async for reply in _attend(lambda: pick(video, sampler, k).to_dict()):
            yield reply

    async def ask_model(
        video: str | None, question: str, sampler: str, k: int
    ) -> AsyncIterator[Reply]:
        def work() -> Reply:
            start = time.perf_counter()
            picks, model = pick(video, sampler, k), runtime.model()
            return {
                "answer": ask(picks, question, model=model).text.strip(),
                "model": model.name,
                "device": model.device,
                "seconds": time.perf_counter() - start,
                "indices": picks.indices,
                "times": picks.times,
            }

        async for reply in _attend(work):
            yield reply

    video = gr.File(label="video", visible=False)
    question = gr.Textbox(label="question", visible=False)
    sampler = gr.Dropdown(list(SAMPLERS), value="sift", label="sampler", visible=False)
    k = gr.Number(DEFAULT_K, precision=0, label="k", visible=False)
    gr.Button(visible=False).click(
        select_frames,
        inputs=[video, sampler, k],
        outputs=gr.JSON(label="selection", visible=False),
        api_name="select",
        api_description="Pick k frames. Returns the object that `framesift select --json` prints.",
        concurrency_limit=CALLS_AT_ONCE,
    )
    gr.Button(visible=False).click(
        ask_model,
        inputs=[video, question, sampler, k],
        outputs=gr.JSON(label="answer", visible=False),
        api_name="ask",
        api_description="Pick k frames, and ask the model a question about them.",
        concurrency_limit=CALLS_AT_ONCE,
    )


async def _attend(work: Callable[[], Reply]) -> AsyncIterator[Reply]:
    """Do the work while its caller stays. Gradio notices one who has gone only at a yield."""
    job = Job(work)
    try:
        while job.is_running:
            yield {"stage": job.progress.stage}
            await asyncio.sleep(GLANCE_SECONDS)
    finally:
        job.stop()
    if job.result is None:
        raise gr.Error(job.error, print_exception=False)
    yield job.result
