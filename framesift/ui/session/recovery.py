"""Settings that outlast their session. The browser keeps them, and gives them to the next one.

They are kept as the actions that would make them, so they get the checks of any other input.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

from .actions import perform
from .forms import LONGEST_NAME, Form
from .settings import MOST_ROWS, PageSettings, RowSpec
from .state import Session

Step = tuple[str, dict[str, Any]]  # an action's name and fields

SETTING_ACTIONS = (
    "set_backbone",
    "set_budget",
    "set_question",
    "set_model",
    "set_close_ups",
    "set_range",
    "save_row",
    "toggle_sampler",
)
MOST_STEPS = 10 * MOST_ROWS


def keepsake(session: Session) -> dict[str, Any]:
    """Return what a browser must keep for `recover`. The caller holds the session's lock."""
    clip = session.clip
    video_name = clip.as_opened.video.name if clip else session.lost_video_name
    return {"video": video_name, "steps": _steps(session.settings)}


def recover(session: Session, kept: object) -> None:
    """Give a new session the settings of one that has ended, but for any that it refuses.

    Args:
        session: The new one.
        kept: A `keepsake`, as the browser sent it. Anything else changes nothing.
    """
    if not _is_keepsake(kept):
        return
    with session.lock:
        session.change_settings(rows=())
        for name, fields in kept["steps"][:MOST_STEPS]:
            if name in SETTING_ACTIONS:
                perform(session, name, fields)
        session.notice = ""
        session.lost_video_name = Form(kept).text("video")[-LONGEST_NAME:]


def _is_keepsake(kept: object) -> TypeGuard[Mapping[str, Any]]:
    match kept:
        case {"video": str(), "steps": [*steps]}:
            return all(map(_is_step, steps))
    return False


def _is_step(step: object) -> bool:
    match step:
        case [str(), dict()]:
            return True
    return False


def _steps(settings: PageSettings) -> list[Step]:
    start = settings.time_range.start_seconds or ""
    end = settings.time_range.end_seconds or ""
    return [
        ("set_backbone", {"backbone": settings.backbone}),
        ("set_budget", {"unit": settings.unit, "k": settings.k, "fps": settings.fps}),
        ("set_question", {"question": settings.question}),
        ("set_model", {"model": settings.model}),
        ("set_close_ups", {"close_ups": "on" if settings.close_ups else ""}),
        ("set_range", {"start": start, "end": end}),
        *_row_steps(settings.rows, settings.samplers_off),
    ]


def _row_steps(specs: Sequence[RowSpec], samplers_off: frozenset[str]) -> list[Step]:
    steps: list[Step] = []
    for spec in specs:
        fields = {"sampler": spec.name, **spec.options}
        if spec.options.get("query") == "":
            fields["use_question"] = "on"
        steps.append(("save_row", fields))
        if spec.name in samplers_off:
            steps.append(("toggle_sampler", {"sampler": spec.name}))
    return steps
