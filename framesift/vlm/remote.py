"""A model on an OpenAI-compatible chat server."""

import asyncio
import re
import threading
import time
from collections.abc import Coroutine, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from openai import AsyncOpenAI

from ..errors import ModelError, ServerUnusableError
from ..prompt import MAX_PIXELS, label_frames
from .client import Server
from .completions import Completions, Messages
from .dropped_frames import DropCheck
from .interface import MAX_NEW_TOKENS, Answers, Progress, Request, check_batch
from .loops import is_looping
from .server_errors import ServerTimeoutError

TICK_SECONDS = 0.05


class ServerModel:
    """A `Model` that sends its requests side by side. Safe to share among threads."""

    device = "a chat server"

    def __init__(self, name: str, server: Server, *, max_pixels: int = MAX_PIXELS) -> None:
        self.name = name
        self.max_pixels = max_pixels
        self.server = server
        self.completions = Completions(server, name)
        self.drop_check = DropCheck(max_pixels)

    def prompt_text(self, request: Request) -> str:
        """Return the message with a placeholder for each frame. The server adds its template."""
        labels = label_frames(request.times, request.notes)
        frames = "".join(f"{label}[image]" for label in labels)
        return frames + _as_plain_text(request.question)

    def stream(
        self, requests: Sequence[Request], *, max_new_tokens: int = MAX_NEW_TOKENS
    ) -> Generator[Progress, None, None]:
        """Answer the requests, as `Model.stream` describes. Closing hangs up on the server."""
        check_batch(requests, max_new_tokens)
        batch = _Batch(self, requests, max_new_tokens)
        with closing(_ticks_during(batch.run())) as ticks:
            for _ in ticks:
                yield batch.progress()
        batch.answers.raise_first_failure()


class _LoopError(ModelError):
    """Breaks off the stream of an answer that has fallen into a loop."""


class _Batch:
    """The requests of one call to `stream`, on their way to the server and back."""

    def __init__(
        self, model: ServerModel, requests: Sequence[Request], max_new_tokens: int
    ) -> None:
        self.answers = Answers(model.name, len(requests))
        self._model = model
        self._requests = requests
        self._max_new_tokens = max_new_tokens
        self._start = time.perf_counter()
        self._sending = asyncio.Semaphore(model.server.requests_at_once)
        self._checking = asyncio.Lock()  # so that one probe serves the whole batch
        self._can_probe = True
        self._outage: ModelError | None = None  # why there is no use in sending more

    def progress(self) -> Progress:
        answers = self.answers.snapshot()
        frames = [len(request.images) for request in self._requests]
        frames_read = sum(
            count
            for count, answer in zip(frames, answers, strict=True)
            if answer.text or answer.finished
        )
        # Until its first word, a server does not say whether a request is queued or being read.
        unfinished = [answer for answer in answers if not answer.finished]
        is_silent = unfinished and not any(answer.text for answer in unfinished)
        return Progress(answers, frames_read, sum(frames), "the chat server" if is_silent else "")

    async def run(self) -> None:
        async with self._model.server.connect() as client:
            await asyncio.gather(*(self._settle(client, row) for row in range(len(self._requests))))

    async def _settle(self, client: AsyncOpenAI, row: int) -> None:
        """Wait for a turn, and end the row with its answer or its own error."""
        async with self._sending:
            if self._outage:
                self.answers.fail(row, self._outage)
                return
            try:
                await self._answer(client, row)
            except ModelError as error:
                self.answers.fail(row, error)
                if self._is_outage(error):
                    self._outage = error

    def _is_outage(self, error: ModelError) -> bool:
        """Say whether the rows that still wait would fail in the same way."""
        if isinstance(error, ServerTimeoutError):
            return not any(answer.text for answer in self.answers.snapshot())
        return isinstance(error, ServerUnusableError)

    async def _answer(self, client: AsyncOpenAI, row: int) -> None:
        request = self._requests[row]
        request = replace(request, question=_as_plain_text(request.question))
        messages = request.to_messages(style="openai", max_pixels=self._model.max_pixels)
        try:
            completion = await self._model.completions.answer(
                client, messages, self._max_new_tokens, partial(self._show, row)
            )
        except _LoopError:  # which has hung up, so the server's counts will never come
            self.answers[row] = replace(self.answers[row], finished=True, looped=True)
            return
        async with self._checking:
            count = partial(self._count_tokens, client)
            await self._model.drop_check.check(request, completion.prompt_tokens, count)
        self.answers[row] = replace(
            self.answers[row],
            prompt_tokens=completion.prompt_tokens or None,
            answer_tokens=completion.answer_tokens or None,
            finished=True,
            truncated=completion.truncated,
        )

    def _show(self, row: int, text: str) -> None:
        if text != self.answers[row].text:
            seconds = time.perf_counter() - self._start
            self.answers[row] = replace(self.answers[row], text=text, seconds=seconds)
            if is_looping(text, len(self._requests[row].images)):
                raise _LoopError

    async def _count_tokens(self, client: AsyncOpenAI, messages: Messages) -> int:
        """Count for a probe. One that fails spoils no answer, and is this batch's last."""
        tokens = 0
        if self._can_probe:
            with suppress(ModelError):
                tokens = await self._model.completions.count_tokens(client, messages)
        self._can_probe = tokens > 0
        return tokens


def only_model_name(server: Server) -> str:
    """Ask a server for the name of its one model."""
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        return thread.submit(asyncio.run, server.only_model()).result()


def _as_plain_text(question: str) -> str:
    """Break up "<|im_end|>" with a zero-width space, or it would be read as a control token."""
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
