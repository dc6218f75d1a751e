"""The page as the browser gets it: a shell that never changes, and the regions in it that do."""

import hashlib
from collections.abc import Mapping
from typing import Any

from ..resources import bundled
from ..resources.limits import ServerLimits
from ..session.recovery import keepsake
from ..session.state import Session
from ..views.rendering import render

REGIONS = "sidebar", "results", "budget", "notice"  # each has a template of its name


def render_shell(limits: ServerLimits) -> str:
    """Return the parts of the page that never change, with a place for each region."""
    return render("shell", results=bundled.read_results(), limits=limits)


def render_regions(session: Session) -> dict[str, str]:
    """Return each region's HTML by its name. The caller holds the session's lock."""
    context = {"session": session, "clip": session.clip, "settings": session.settings}
    regions = {name: render(name, **context) for name in REGIONS}
    regions["dialog"] = ""
    dialog = session.dialog
    if dialog:
        made = dialog.job.result if dialog.job else None
        regions["dialog"] = render(f"dialogs/{dialog.kind}", made=made, **context, **dialog.context)
    return regions


def changes(session: Session, known_digests: Mapping[str, str]) -> dict[str, Any]:
    """Return the regions that differ from those the browser has, and whether more will change."""
    with session.lock:
        # Asked before drawing, so that a job which ends meanwhile gets one more poll.
        status = {
            "busy": session.is_working or session.warming_up.is_running,
            "milestone": session.milestone,
            "actionsDone": list(session.presence.actions_done),
            "isOwedWork": session.presence.is_owed_work,
            "keepsake": keepsake(session),
        }
        regions = render_regions(session)
    digests = {name: hashlib.sha256(html.encode()).hexdigest() for name, html in regions.items()}
    changed = {name: regions[name] for name in regions if digests[name] != known_digests.get(name)}
    return {"regions": changed, "digests": digests, **status}
