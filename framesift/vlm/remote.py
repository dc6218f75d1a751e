"""A model on an OpenAI-compatible chat server."""

import asyncio
import re
import threading
import time
from collections.abc import Coroutine, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from typing import Any

from openai import AsyncOpenAI

from ..prompt import MAX_PIXELS, build_messages, label_times
from .client import Server, chat
from .dropping import DropCheck
from .interface import MAX_NEW_TOKENS, Answer, Progress, Request, check_batch

TICK_SECONDS = 0.05


class ServerModel:
    """Sends a batch's requests side by side. Safe to share among threads."""

    device = "a chat server"

    def __init__(self, name: str, server: Server, *, max_pixels: int = MAX_PIXELS) -> None:
        self.name, self.max_pixels = name, max_pixels
        self._server = server
        self._drops = DropCheck(max_pixels)

    def prompt_text(self, request: Request) -> str:
        """Return the message with a placeholder for each frame. The server adds its template."""
        frames = "".join(f"{label}[image]" for label in label_times(request.times))
        return frames + _as_plain_text(request.question)

    def stream(
        self, requests: Sequence[Request], *, max_new_tokens: int = MAX_NEW_TOKENS
    ) -> Generator[Progress, None, None]:
        """Answer the requests, yielding several times a second. Closing hangs up on the server."""
        check_batch(requests, max_new_tokens)
        answers = [Answer("", self.name, 0)] * len(requests)
        frames = [len(request.images) for request in requests]
        with closing(_ticks_during(self._fill(answers, requests, max_new_tokens))) as ticks:
            for _ in ticks:
                now = tuple(answers)
                read = sum(n for n, a in zip(frames, now, strict=True) if a.text or a.finished)
                yield Progress(now, read, sum(frames))

    async def _fill(
        self, answers: list[Answer], requests: Sequence[Request], max_new_tokens: int
    ) -> None:
        start = time.perf_counter()
        sending = asyncio.Semaphore(self._server.requests_at_once)
        checking = asyncio.Lock()  # so that one trial serves the whole batch

        async def answer(client: AsyncOpenAI, row: int, request: Request) -> None:
            def add(text: str) -> None:
                seconds = time.perf_counter() - start
                answers[row] = replace(answers[row], text=answers[row].text + text, seconds=seconds)

            async def count_tokens(messages: list[dict[str, Any]]) -> int:
                return (await chat(client, self.name, messages, 1)).prompt_tokens

            async with sending:
                ending = await chat(client, self.name, self._messages(request), max_new_tokens, add)
                async with checking:
                    await self._drops.check(request, ending.prompt_tokens, count_tokens)
            answers[row] = replace(answers[row], finished=True, **vars(ending))

        async with self._server.connect() as client:
            try:
                async with asyncio.TaskGroup() as rows:
                    for row, request in enumerate(requests):
                        rows.create_task(answer(client, row, request))
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        question = _as_plain_text(request.question)
        return build_messages(
            request.images, request.times, question, style="openai", max_pixels=self.max_pixels
        )


def only_model_name(server: Server) -> str:
    """Ask a server for the name of its one model."""
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        return thread.submit(asyncio.run, server.only_model()).result()


def _as_plain_text(question: str) -> str:
    """Part "<|im_end|>" with a zero-width space, or the server would read a control token."""
    return re.sub(r"<(?=[^<>\s]+>)", "<\u200b", question)


def _ticks_during(work: Coroutine[Any, Any, None]) -> Generator[None, None, None]:
    """Run `work` in a thread, yielding meanwhile and once after. Closing cancels it.

    Only an asynchronous client can be stopped while it waits for a server's first word.
    """
    stop = threading.Event()

    async def until_stopped() -> None:
        task = asyncio.create_task(work)
        while not task.done():
            if stop.is_set():
                return  # and `asyncio.run` cancels the task
            await asyncio.wait([task], timeout=TICK_SECONDS)
        task.result()

    with ThreadPoolExecutor(1, "framesift-chat") as thread:
        outcome = thread.submit(asyncio.run, until_stopped())
        try:
            while not wait([outcome], TICK_SECONDS).done:
                yield
        finally:
            stop.set()
    outcome.result()
    yield
