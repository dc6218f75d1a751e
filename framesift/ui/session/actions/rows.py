"""Choosing the rows, their budget and their range, and stopping and starting them."""

from dataclasses import replace
from typing import Any

from ....errors import InputError
from ....selectors import SAMPLERS
from ....video import TimeRange
from ...resources.jobs import BackgroundJob
from ..forms import Form
from ..settings import MOST_ROWS, Removal, RowSpec
from ..state import Session
from ..sweep import sweep
from .registry import action


@action
def set_budget(session: Session, form: Form) -> None:
    """The form has only the number of the unit that was on show. The other keeps its value."""
    settings = session.settings
    k = form.whole_number("k") if form.text("k") else settings.k
    fps = form.number("fps") if form.text("fps") else settings.fps
    session.pool.limits.check_k(k)
    session.change_settings(unit=form.text("unit") or "k", k=k, fps=fps)


@action
def set_range(session: Session, form: Form) -> None:
    """A blank field stands for the video's own start or end."""
    clip = session.clip
    start, end = (form.number(name) if form.text(name) else None for name in ("start", "end"))
    if end is not None and end <= (start or 0):
        raise InputError(f"The range must end after it starts, at {start or 0:g} s.")
    time_range = TimeRange(start, end)
    if clip and clip.has_timeline:
        clip.video.part(time_range)  # which refuses a start after the video's end
    session.change_settings(time_range=time_range)


@action
def set_backbone(session: Session, form: Form) -> None:
    session.change_settings(backbone=form.text("backbone"))


@action
def toggle_sampler(session: Session, form: Form) -> None:
    """Hide a sampler's rows, or show them as they were. It gets a row if it has none."""
    name = form.text("sampler")
    settings = session.settings
    if any(spec.name == name for spec in settings.rows):
        session.change_settings(samplers_off=settings.samplers_off ^ {name})
    else:
        session.change_settings(rows=(*settings.rows, RowSpec(name)))


@action
def show_options(session: Session, form: Form) -> None:
    if form.text("row"):
        session.open_dialog(
            "options", spec=session.require_row(form.text("row")).spec, is_new=False
        )
    else:
        session.open_dialog("options", spec=RowSpec(form.text("sampler")), is_new=True)


@action
def save_row(session: Session, form: Form) -> None:
    """Change a row's options, or add a row with them."""
    name = form.choice("sampler", SAMPLERS)
    options = _read_options(name, form)
    session.pool.limits.check_question(options.get("query", ""))
    saved = RowSpec(name, options)
    if form.text("row"):
        saved = replace(saved, id=form.text("row"))
    specs = {spec.id: spec for spec in session.settings.rows}
    specs[saved.id] = saved
    samplers_off = session.settings.samplers_off - {name}
    session.change_settings(rows=tuple(specs.values()), samplers_off=samplers_off)
    session.close_dialog()


def _read_options(sampler: str, form: Form) -> dict[str, Any]:
    """Return the options that were filled in. A blank query stands for the page's question."""
    options: dict[str, Any] = {
        name: form.number(name) for name in SAMPLERS[sampler].options() if form.text(name)
    }
    for name in "backbone", "query":
        text = form.text(name).strip()
        if text:
            options[name] = text
    if form.text("use_question"):
        options.setdefault("query", "")
    return options


@action
def remove_row(session: Session, form: Form) -> None:
    specs = session.settings.rows
    removed = session.require_row(form.text("row")).spec
    session.change_settings(rows=tuple(spec for spec in specs if spec != removed))
    session.removals = [*session.removals, Removal(removed, specs.index(removed))][-MOST_ROWS:]


@action
def undo_removal(session: Session, _: Form) -> None:
    if session.removals:
        removal = session.removals[-1]
        specs = list(session.settings.rows)
        specs.insert(removal.place, removal.spec)
        samplers_off = session.settings.samplers_off - {removal.spec.name}
        session.change_settings(rows=tuple(specs), samplers_off=samplers_off)
        session.removals.pop()


@action
def forget_removals(session: Session, _: Form) -> None:
    session.removals = []


@action
def stop_row(session: Session, form: Form) -> None:
    """Stop a row, and the scan too if no other row is waiting for it."""
    row = session.require_row(form.text("row"))
    row.job.stop()
    if not any(other.job.is_running for other in session.rows):
        row.clip.reading.stop()
    row.clip.picker.approved_networks.discard(row.network)


@action
def run_row(session: Session, form: Form) -> None:
    """Start a row whatever it costs, with any that wait for a click on the same network."""
    row = session.require_row(form.text("row"))
    if row.job.is_running:
        return
    row.clip.picker.approved_networks.add(row.network)
    waiting = [other for other in session.rows if other.estimate_seconds and other is not row]
    session.start([row, *(other for other in waiting if other.network == row.network)])


@action
def sweep_budgets(session: Session, _: Form) -> None:
    clip = session.clip
    rows = session.rows
    settings = session.settings
    if clip and (session.sweep is None or session.sweep.state in ("failed", "stopped")):
        session.sweep = BackgroundJob(
            lambda: sweep(clip, rows, settings.backbone, settings.time_range)
        )


@action
def stop_sweep(session: Session, _: Form) -> None:
    if session.sweep:
        session.sweep.stop()
