"""The calls between the browser and its visit. static/connection.js is the other end."""

import asyncio
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gradio as gr

from .actions import perform
from .jobs import explain
from .room import NoRoomError
from .views import file_url, render_regions, render_shell
from .visit import Visit
from .visits import Visits

STATIC = Path(__file__).resolve().parent / "static"
START_SCRIPT = f"""
import(new URL("{file_url(STATIC / "page.js")}", document.baseURI)).then((page) =>
  page.start(element.querySelector("#framesift"), {{ server, trigger, upload }}));
"""

LONGEST_LOOK_SECONDS = 0.3
GLANCE_SECONDS = 0.015

Message = dict[str, Any]


def add_page(visits: Visits) -> None:
    """Add the component that holds the page to the Blocks being built."""

    def begin(_: object) -> Message:
        shell = render_shell(visits.room.limits)
        try:
            return {"shell": shell, "secret": visits.begin()}
        except (NoRoomError, OSError) as error:
            return {"shell": shell, "refusal": explain(error)}

    async def look(message: Message) -> Message:
        """Answer at the next milestone, or soon enough to keep a progress bar moving."""
        if (visit := visits.find(message["secret"])) is None:
            return {"ended": True}
        visit.is_uploading = bool(message.get("isUploading"))
        for _ in range(round(LONGEST_LOOK_SECONDS / GLANCE_SECONDS)):
            if visit.milestone != message.get("milestone"):
                break
            await asyncio.sleep(GLANCE_SECONDS)
        return await asyncio.to_thread(changes, visit, message["digests"])

    def act(event: gr.EventData, request: gr.Request) -> None:
        if visit := visits.find(event.secret):
            with visit.lock:
                visit.session = request.session_hash
                visit.visitor.renew(request)
                if event.action is not None:  # or else it came only to bring a new token
                    perform(visit, event.action, event.fields)
                visit.actions_done = event.number

    sheets = (file_url(path) for path in sorted(STATIC.glob("*.css")))
    page = gr.HTML(
        html_template='<div id="framesift"></div>',
        head="".join(f'<link rel="stylesheet" href="{sheet}">' for sheet in sheets),
        js_on_load=START_SCRIPT,
        server_functions=[begin, look],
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


def changes(visit: Visit, known_digests: Mapping[str, str]) -> Message:
    """Return the regions that differ from those the browser has, and whether more will change."""
    with visit.lock:
        # Asked before drawing, so that a job which ends meanwhile gets one more look.
        busy = any(job.is_running for job in (*visit.jobs, visit.warming_up))
        status = {"busy": busy, "milestone": visit.milestone, "actionsDone": visit.actions_done}
        regions = render_regions(visit)
    digests = {name: hashlib.sha256(html.encode()).hexdigest() for name, html in regions.items()}
    changed = {name: regions[name] for name in regions if digests[name] != known_digests.get(name)}
    return {"regions": changed, "digests": digests, **status}
