"""The endpoints for programs."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager
from functools import partial
from typing import Any

import gradio as gr

from ..errors import InputError
from ..selection import DEFAULT_K, Budget, Selection
from ..selectors import SAMPLERS, Sampler
from .answers import answer
from .clip import Clip, open_clip
from .forms import uploaded
from .jobs import Job
from .settings import require_listed
from .visits import Visits

CALLS_AT_ONCE = 100  # of each endpoint: so many that memory runs short first, and none has to wait
GLANCE_SECONDS = 0.2

Reply = dict[str, Any]


def add_endpoints(visits: Visits) -> None:
    """Add /select and /ask to the Blocks being built. Components give the arguments their types."""

    async def select(
        video: str, sampler: str, k: int | None = None, query: str = "", max_k: int | None = None
    ) -> AsyncIterator[Reply]:
        work = partial(_select, visits, video, sampler, k, max_k, query)
        async with aclosing(_attend(work)) as replies:
            async for reply in replies:
                yield reply

    async def ask(
        video: str,
        question: str,
        sampler: str,
        k: int | None = None,
        model: str = "",
        max_k: int | None = None,
    ) -> AsyncIterator[Reply]:
        work = partial(_ask, visits, video, question, sampler, k, max_k, model)
        async with aclosing(_attend(work)) as replies:
            async for reply in replies:
                yield reply

    video = gr.File(label="video", visible=False)
    question = gr.Textbox(label="question", visible=False)
    query, model = (gr.Textbox("", label=name, visible=False) for name in ("query", "model"))
    sampler = gr.Dropdown(list(SAMPLERS), value="sift", label="sampler", visible=False)
    k = gr.Number(None, precision=0, label="k", visible=False)
    max_k = gr.Number(None, precision=0, label="max_k", visible=False)
    gr.Button(visible=False).click(
        select,
        inputs=[video, sampler, k, query, max_k],
        outputs=gr.JSON(label="selection", visible=False),
        api_description="Pick k frames, or at most max_k, as `framesift select --json` does.",
        concurrency_limit=CALLS_AT_ONCE,
    )
    gr.Button(visible=False).click(
        ask,
        inputs=[video, question, sampler, k, model, max_k],
        outputs=gr.JSON(label="answer", visible=False),
        api_description="Pick k frames, or at most max_k, and ask the model about them.",
        concurrency_limit=CALLS_AT_ONCE,
    )


def _select(
    visits: Visits, video: str, name: str, k: int | None, max_k: int | None, query: str
) -> Reply:
    sampler = _sampler(name).with_options({"query": query} if query else {})
    sampler.require_query()  # at once, not after a long scan
    with _picking(visits, video, sampler, k, max_k, query) as (_, picks):
        return picks.to_dict()


def _ask(
    visits: Visits,
    video: str,
    question: str,
    name: str,
    k: int | None,
    max_k: int | None,
    model_name: str,
) -> Reply:
    if not (question := (question or "").strip()):
        raise InputError("question must not be empty")
    if model_name:
        require_listed("model", model_name, visits.runtime.model_names)
    start = time.perf_counter()
    with _picking(visits, video, _sampler(name).asked(question), k, max_k, question) as (
        clip,
        picks,
    ):
        model = visits.runtime.model(model_name)
        *_, reply = answer(clip, [picks], question, visits.runtime, model)
    return {
        "answer": reply.answers[0].text.strip(),
        "truncated": reply.answers[0].truncated,
        "model": model.name,
        "device": model.device,
        "seconds": time.perf_counter() - start,
        "indices": picks.indices,
        "times": picks.times,
    }


def _sampler(name: str) -> Sampler:
    require_listed("sampler", name, SAMPLERS)
    return SAMPLERS[name]()


@contextmanager
def _picking(
    visits: Visits, video: str, sampler: Sampler, k: int | None, max_k: int | None, text: str
) -> Iterator[tuple[Clip, Selection]]:
    """Pick from an upload as the page would, under the same limits, and keep nothing afterwards."""
    room = visits.room
    if k is None and max_k is None:
        k = min(DEFAULT_K, room.limits.k)
    budget = Budget(k=k, max_k=max_k)
    room.limits.check_k(k or max_k or 0)
    room.limits.check_question(text or "")
    path = uploaded(video or "")
    clip = open_clip(path, path.name, visits.folder, visits.runtime.embedder, room)
    try:
        clip.wait_until_read()
        if sampler.network_name:  # it loads the network in its turn
            visits.runtime.frames_per_second(sampler.network_name)
        yield clip, clip.select(sampler, budget)
    finally:
        clip.delete()


async def _attend(work: Callable[[], Reply]) -> AsyncGenerator[Reply]:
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
