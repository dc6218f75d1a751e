"""The calls between the browser and its session. views/static/connection.js is the other end."""

import asyncio
from typing import Any

import gradio as gr

from ...comparison.templating import SHARED_SHEETS
from ..resources.jobs import error_message
from ..resources.pool import OverCapacityError
from ..session.actions import perform
from ..session.recovery import recover
from ..session.state import Session
from ..session.store import SessionStore
from ..views.rendering import STATIC, file_url
from .regions import changes, render_shell

START_SCRIPT = f"""
import(new URL("{file_url(STATIC / "page.js")}", document.baseURI)).then((page) =>
  page.start(element.querySelector("#framesift"), {{ server, trigger }}));
"""

LONGEST_POLL_SECONDS = 0.3  # soon enough to keep a progress bar moving
CHECK_SECONDS = 0.015
LONGEST_ACTION_ID = 32

Message = dict[str, Any]


def add_page(sessions: SessionStore) -> None:
    """Add the component that holds the page to the Blocks being built."""

    def begin(message: Message) -> Message:
        """Go on with the tab's session, or begin one with any settings that it has kept."""
        limits = sessions.pool.limits
        reply = {"shell": render_shell(limits), "uploadMb": limits.upload_mb}
        if sessions.find(str(message.get("secret"))):
            return {**reply, "secret": message["secret"]}
        try:
            secret = sessions.begin()
        except (OverCapacityError, OSError) as error:
            return {**reply, "refusal": error_message(error)}
        session = sessions.find(secret)
        if session:
            recover(session, message.get("keepsake"))
        return {**reply, "secret": secret}

    async def poll(message: Message) -> Message:
        session = sessions.find(str(message.get("secret")))
        if session is None:
            return {"ended": True}
        session.presence.is_uploading = bool(message.get("isUploading"))
        await _wait_for_news(session, message.get("milestone"))
        return await asyncio.to_thread(changes, session, message.get("digests") or {})

    def act(event: gr.EventData, request: gr.Request) -> None:
        session = sessions.find(event.secret)
        if session is None:
            return
        presence = session.presence
        with session.lock:
            presence.gradio_hash = request.session_hash
            presence.newest_request.replace(request)
            if presence.is_owed_work:  # here, as resumed work needs the request's token
                presence.is_owed_work = False
                session.resume()
            if event.id in presence.actions_done:
                return
            if event.action is not None:  # or else it came only for the lines above
                perform(session, event.action, event.fields)
            presence.actions_done.append(str(event.id)[:LONGEST_ACTION_ID])

    sheets = (file_url(path) for path in [*SHARED_SHEETS, *sorted(STATIC.glob("*.css"))])
    page = gr.HTML(
        html_template='<div id="framesift"></div>',
        head="".join(f'<link rel="stylesheet" href="{sheet}">' for sheet in sheets),
        js_on_load=START_SCRIPT,
        server_functions=[begin, poll],
        apply_default_css=False,
    )
    # Actions are queued events, as only those carry a signed-in visitor's ZeroGPU token.
    page.submit(
        act,
        api_visibility="private",
        show_progress="hidden",
        trigger_mode="multiple",
        concurrency_limit=None,
    )


async def _wait_for_news(session: Session, known_milestone: str | None) -> None:
    for _ in range(round(LONGEST_POLL_SECONDS / CHECK_SECONDS)):
        if session.milestone != known_milestone:
            return
        await asyncio.sleep(CHECK_SECONDS)
