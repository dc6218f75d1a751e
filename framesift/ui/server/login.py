"""Signing in: guesses at the password are slowed down, and it works inside a frame."""

import asyncio
from collections import Counter, defaultdict
from http import HTTPStatus

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PENALTY_SECONDS = 1
MOST_WAITING = 20  # attempts from one address


class LoginThrottle:
    """ASGI middleware. An address's attempts take turns, and a wrong one holds up the next.

    The right password waits its turn too, or a guesser could tell it by its quick reply.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].rstrip("/").endswith("/login"):
            return await self._app(scope, receive, send)
        address, _port = scope.get("client") or ("", 0)
        if self._waiting[address] >= MOST_WAITING:
            refusal = PlainTextResponse("Too many attempts.", HTTPStatus.TOO_MANY_REQUESTS)
            return await refusal(scope, receive, send)
        self._waiting[address] += 1
        try:
            async with self._turns[address]:
                await self._attempt(scope, receive, send)
        finally:
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address], self._turns[address]

    async def _attempt(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_after_any_penalty(message: Message) -> None:
            if message.get("status") == HTTPStatus.BAD_REQUEST:  # Gradio's "Incorrect credentials"
                await asyncio.sleep(PENALTY_SECONDS)
            if message["type"] == "http.response.start":
                message = {**message, "headers": list(map(_partitioned, message["headers"]))}
            await send(message)

        await self._app(scope, receive, send_after_any_penalty)


def _partitioned(header: tuple[bytes, bytes]) -> tuple[bytes, bytes]:
    """Let a Space's frame keep the cookie in a browser that blocks third parties' cookies."""
    name, value = header
    is_for_frames = name == b"set-cookie" and b"samesite=none" in value.lower()
    return (name, value + b"; Partitioned") if is_for_frames else header
