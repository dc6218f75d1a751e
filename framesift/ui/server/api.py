"""The endpoints for programs: /select and /ask."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import Any

import gradio as gr

from ...budget import DEFAULT_K, Budget
from ...close_ups import plan_close_ups
from ...errors import InputError
from ...selection import Selection
from ...selectors import SAMPLERS, Sampler
from ...video import TimeRange
from ..resources.jobs import BackgroundJob
from ..resources.limits import require_listed
from ..session.answers import stream_answers
from ..session.clip import Clip, open_clip
from ..session.forms import uploaded
from ..session.store import SessionStore

CALLS_AT_ONCE = 100  # of each endpoint: so many that memory runs short first, and none has to wait
CHECK_SECONDS = 0.2

Json = dict[str, Any]


def add_endpoints(sessions: SessionStore) -> None:
    """Add /select and /ask to the Blocks being built.

    Gradio takes each argument's name from the function, and its type from a hidden component. A new
    argument goes last, as callers may give them by position.
    """
    endpoints = _Endpoints(sessions)
    video = gr.File(label="video", visible=False)
    question = gr.Textbox(label="question", visible=False)
    query = gr.Textbox("", label="query", visible=False)
    model = gr.Textbox("", label="model", visible=False)
    sampler = gr.Dropdown(list(SAMPLERS), value="sift", label="sampler", visible=False)
    k = gr.Number(None, precision=0, label="k", visible=False)
    max_k = gr.Number(None, precision=0, label="max_k", visible=False)
    close_ups = gr.Checkbox(True, label="close_ups", visible=False)
    start = gr.Number(None, label="start_seconds", visible=False)
    end = gr.Number(None, label="end_seconds", visible=False)
    gr.Button(visible=False).click(
        endpoints.select,
        inputs=[video, sampler, k, query, max_k, start, end],
        outputs=gr.JSON(label="selection", visible=False),
        api_description="Pick k frames, or at most max_k, as `framesift select --json` does.",
        concurrency_limit=CALLS_AT_ONCE,
    )
    gr.Button(visible=False).click(
        endpoints.ask,
        inputs=[video, question, sampler, k, model, max_k, close_ups, start, end],
        outputs=gr.JSON(label="answer", visible=False),
        api_description="Pick k frames, or at most max_k, and ask the model about them.",
        concurrency_limit=CALLS_AT_ONCE,
    )


class _Endpoints:
    """Each picks from an upload as the page would, under the same limits, and keeps nothing."""

    def __init__(self, sessions: SessionStore) -> None:
        self._folder = sessions.folder
        self._runtime = sessions.runtime
        self._pool = sessions.pool
        self._limits = sessions.pool.limits

    async def select(
        self,
        video: str,
        sampler: str,
        k: int | None = None,
        query: str = "",
        max_k: int | None = None,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
    ) -> AsyncIterator[Json]:
        def work() -> Json:
            budget = self._budget(k, max_k)
            time_range = TimeRange(start_seconds, end_seconds)
            return self._select(video, _sampler_named(sampler), budget, time_range, query)

        async with aclosing(_run_while_caller_stays(work)) as replies:
            async for reply in replies:
                yield reply

    async def ask(
        self,
        video: str,
        question: str,
        sampler: str,
        k: int | None = None,
        model: str = "",
        max_k: int | None = None,
        close_ups: bool = True,
        start_seconds: float | None = None,
        end_seconds: float | None = None,
    ) -> AsyncIterator[Json]:
        def work() -> Json:
            budget = self._budget(k, max_k)
            time_range = TimeRange(start_seconds, end_seconds)
            return self._ask(
                video, _sampler_named(sampler), budget, time_range, question or "", model, close_ups
            )

        async with aclosing(_run_while_caller_stays(work)) as replies:
            async for reply in replies:
                yield reply

    def _select(
        self, video: str, sampler: Sampler, budget: Budget, time_range: TimeRange, query: str
    ) -> Json:
        if query:
            self._limits.check_question(query)
            sampler = sampler.with_options({"query": query})
        sampler.require_query()  # at once, not after a long scan
        with self._picking(video, sampler, budget, time_range) as (_, picks):
            return picks.to_dict()

    def _ask(
        self,
        video: str,
        sampler: Sampler,
        budget: Budget,
        time_range: TimeRange,
        question: str,
        model_name: str,
        close_ups: bool,
    ) -> Json:
        question = question.strip()
        if not question:
            raise InputError("question must not be empty")
        self._limits.check_question(question)
        if model_name:
            require_listed("model", model_name, self._runtime.model_names)
        start = time.perf_counter()
        with self._picking(video, sampler.asked(question), budget, time_range) as (clip, picks):
            model = self._runtime.model(model_name)
            *_, last = stream_answers(
                clip, [picks], question, self._runtime, model, close_ups=close_ups
            )
        [answer] = last.answers
        return {
            "answer": answer.text.strip(),
            "truncated": answer.truncated,
            "looped": answer.looped,
            "model": model.name,
            "device": model.device,
            "warning": self._runtime.gpu_warning,
            "seconds": time.perf_counter() - start,
            "indices": picks.indices,
            "times": picks.times,
            "close_ups": sorted(plan_close_ups(picks.picks)) if close_ups else [],
        }

    def _budget(self, k: int | None, max_k: int | None) -> Budget:
        if k is None and max_k is None:
            return Budget(min(DEFAULT_K, self._limits.k))
        budget = Budget(k=k, max_k=max_k)
        self._limits.check_k(k or max_k or 0)
        return budget

    @contextmanager
    def _picking(
        self, video: str, sampler: Sampler, budget: Budget, time_range: TimeRange
    ) -> Iterator[tuple[Clip, Selection]]:
        path = uploaded(video or "")
        clip = open_clip(path, path.name, self._folder, self._runtime.embedder, self._pool)
        try:
            clip.wait_until_ready_for(sampler.needs, time_range)
            if not time_range.is_whole:
                clip.reading.stop()
            if sampler.needs.network:
                self._runtime.load_network(sampler.needs.network)
            yield clip, clip.picker.select(sampler, budget, time_range)
        finally:
            clip.delete()


def _sampler_named(name: str) -> Sampler:
    require_listed("sampler", name, SAMPLERS)
    return SAMPLERS[name]()


async def _run_while_caller_stays(work: Callable[[], Json]) -> AsyncGenerator[Json]:
    """Yield the work's stages, and then its result. Gradio sees a caller go only at a yield."""
    job = BackgroundJob(work)
    try:
        while job.is_running:
            yield {"stage": job.progress.stage}
            await asyncio.sleep(CHECK_SECONDS)
    finally:
        job.stop()
    if job.result is None:
        raise gr.Error(job.error, print_exception=False)
    yield job.result
