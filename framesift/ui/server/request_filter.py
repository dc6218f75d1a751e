"""What a request must pass before Gradio sees it.

Left alone, Gradio fetches any public URL that a caller names, serves any upload to anyone with its
address, reads a body of any size into memory, and keeps the pieces of an upload that breaks off.
"""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..resources import storage
from ..resources.jobs import error_message
from ..resources.limits import MB
from ..resources.pool import OverCapacityError, ResourcePool

LARGEST_MESSAGE_BYTES = MB
ENVELOPE_BYTES = 4096  # what a form adds to the file in it


class RequestFilter:
    """ASGI middleware. `served` are the only folders whose files have an address."""

    def __init__(self, app: ASGIApp, *, pool: ResourcePool, served: Sequence[Path]) -> None:
        self._app = app
        self._pool = pool
        self._served = served

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope.get("path", "").partition("/gradio_api/")[2]
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif self._is_closed(route):
            await PlainTextResponse("Not served here.", HTTPStatus.FORBIDDEN)(scope, receive, send)
        elif scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
        elif route == "upload":
            await _Upload(self._pool, scope, receive, send).pass_to(self._app)
        else:
            await self._pass_message(scope, receive, send)

    def _is_closed(self, route: str) -> bool:
        if route.startswith(("file=", "file/")):
            path = route[len("file=") :]
            return not any(storage.is_inside(path, folder) for folder in self._served)
        return route.startswith("process_recording")  # Gradio's own, which runs FFmpeg

    async def _pass_message(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await _read_body(receive)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        app = self._app
        if len(body) > LARGEST_MESSAGE_BYTES:
            app = _invalid("request", f"over the limit of {LARGEST_MESSAGE_BYTES // MB} MB")
        elif not all(storage.is_inside(path, storage.uploads()) for path in _paths_in(body)):
            app = _invalid("video", "upload the file itself; this server fetches no address")
        await app(scope, replay, send)


class _Upload:
    """Counts an upload as Gradio reads it, which is only once the password has been checked."""

    def __init__(self, pool: ResourcePool, scope: Scope, receive: Receive, send: Send) -> None:
        self._pool = pool
        self._scope = scope
        self._receive = receive
        self._send = send
        self._declared = int(Headers(scope=scope).get("content-length", 0))
        self._received = 0
        self._status: HTTPStatus | None = None

    async def pass_to(self, app: ASGIApp) -> None:
        try:
            with storage.receiving_upload():
                await app(self._scope, self._receive_within_limits, self._send_with_status)
        except OSError as error:
            refusal = PlainTextResponse(error_message(error), HTTPStatus.INSUFFICIENT_STORAGE)
            await refusal(self._scope, self._receive, self._send)

    async def _receive_within_limits(self) -> Message:
        """Refuse with a MultiPartException, at which Gradio deletes what it has written."""
        if not self._received:
            await self._admit(self._declared)
        try:
            message = await asyncio.wait_for(self._receive(), self._pool.limits.keep_minutes * 60)
        except TimeoutError:
            self._status = HTTPStatus.REQUEST_TIMEOUT
            raise MultiPartException("The upload stalled.") from None
        if message["type"] == "http.disconnect":
            raise MultiPartException("The upload broke off.")
        size = len(message.get("body", b""))
        await self._admit(size)
        self._received += size
        return message

    async def _admit(self, size: int) -> None:
        most_mb = self._pool.limits.upload_mb
        if self._received + size > most_mb * MB + ENVELOPE_BYTES:
            self._status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            raise MultiPartException(f"The file is over the limit of {most_mb:,} MB.")
        try:
            await asyncio.to_thread(self._pool.reserve_disk, size)
        except OverCapacityError as error:
            self._status = HTTPStatus.INSUFFICIENT_STORAGE
            raise MultiPartException(str(error)) from error

    async def _send_with_status(self, message: Message) -> None:
        if self._status and message["type"] == "http.response.start":
            message = {**message, "status": self._status.value}
        await self._send(message)


async def _read_body(receive: Receive) -> bytes:
    """Read a request's body to its end, or until it is over the limit."""
    body = b""
    while len(body) <= LARGEST_MESSAGE_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return body


def _paths_in(body: bytes) -> list[str]:
    """Return every "path" in a JSON body. Gradio acts on one in any argument, however deep."""
    paths: list[str] = []

    def note(value: dict[str, Any]) -> None:
        if "path" in value:
            paths.append(str(value["path"]))

    with suppress(ValueError):  # the form that logs in is not JSON
        json.loads(body, object_hook=note)
    return paths


def _invalid(name: str, why: str) -> ASGIApp:
    """Refuse in the one form whose words gradio_client passes on."""
    detail = {"__type__": "validate", "is_valid": False, "parameter_name": name, "message": why}
    return JSONResponse({"detail": [detail]}, HTTPStatus.UNPROCESSABLE_ENTITY)
