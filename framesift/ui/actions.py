"""All that a visitor can do. An element's `data-action` names one of these functions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..selection import Budget
from ..selectors import SAMPLERS
from ..synflash import hide
from ..synflash.hiding import insert_span
from ..vlm import CAPTION_PROMPTS
from .answers import Asking
from .bundled import EXAMPLES, PICTURES
from .clip import REWRITING, Clip
from .forms import Form
from .jobs import Job, announce, explain
from .matrix import draw_matrix
from .rows import Row
from .settings import FIRST_K, FIRST_QUESTION, LONGEST_WORDS, RowSpec, require_listed
from .storage import link, new_folder
from .sweep import sweep, yardstick
from .takeaway import write_zip
from .visit import Visit

FLASH_PIXELS_A_BYTE = 32  # in the copy that holds a flash, at about the fewest

Action = Callable[[Visit, Form], None]
ACTIONS: dict[str, Action] = {}


def action(function: Action) -> Action:
    ACTIONS[function.__name__] = function
    return function


def perform(visit: Visit, name: str, fields: Mapping[str, object]) -> None:
    """Do an action, or leave a notice that says why not."""
    with visit.lock:
        visit.notice = ""
        try:
            require_listed("action", name, ACTIONS)
            ACTIONS[name](visit, Form(fields))
        except Exception as error:
            visit.notice = explain(error)


def _change(visit: Visit, **changes: Any) -> None:
    visit.apply(replace(visit.settings, **changes))


def _clip(visit: Visit) -> Clip:
    if visit.clip is None:
        raise InputError("Choose an example or upload a video first.")
    return visit.clip


def _row(visit: Visit, form: Form) -> Row:
    for row in visit.rows:
        if row.spec.id == form.text("row"):
            return row
    raise InputError("That row is no longer on the page.")


# The video


@action
def open_example(visit: Visit, form: Form) -> None:
    require_listed("example", form.text("example"), EXAMPLES)
    example = EXAMPLES[form.text("example")]
    visit.settings = replace(visit.settings, question=example.question)
    visit.open_video(example.video, example.video.name, [range(*span) for span in example.hidden])
    _clip(visit).example = example.name


@action
def open_upload(visit: Visit, form: Form) -> None:
    if any(visit.settings.question == example.question for example in EXAMPLES.values()):
        visit.settings = replace(visit.settings, question=FIRST_QUESTION)
    visit.open_video(form.upload("video"), form.file_name("video_name"))


@action
def make_preview(visit: Visit, _: Form) -> None:
    """For a browser that cannot play a format which most can."""
    if (clip := _clip(visit)).preview is None or clip.preview.state in ("stopped", "failed"):
        clip.make_preview()


@action
def read_again(visit: Visit, _: Form) -> None:
    """For a video that the server had no room to scan."""
    if (clip := _clip(visit)).reading.state == "failed":
        clip.read_again()
        if clip.playable is None:
            clip.make_preview()
        visit.show(clip)


@action
def hide_flash(visit: Visit, form: Form) -> None:
    original = _clip(visit).original or _clip(visit)
    require_listed("picture", form.text("picture"), PICTURES)
    picture = form.upload("own") if form.text("own") else PICTURES[form.text("picture")]
    visit.room.limits.check_picture(picture)
    pattern, words = form.text("pattern"), form.text("words").strip()
    at_seconds, frames = form.number("seconds"), form.whole_number("frames")
    if pattern == "text" and not 0 < len(words) <= LONGEST_WORDS:
        raise InputError(f"Type the words to hide, in at most {LONGEST_WORDS} characters.")

    def work(scratch: Path) -> None:
        original.wait_until_read()
        if any(map(original.is_hidden, insert_span(original.video.timeline, at_seconds, frames))):
            raise InputError("This video already has a flash there. Choose another time.")
        visit.room.take_disk(original.work // FLASH_PIXELS_A_BYTE)
        out = scratch / f"{original.path.stem}-flash.mp4"
        with REWRITING.timing(original.work):
            truth = hide(
                original.video,
                picture=picture,
                out=out,
                at_seconds=at_seconds,
                frames=frames,
                pattern=pattern,
                words=words,
            )
        with visit.lock:
            announce("Opening the new video")
            hidden = sorted([*original.hidden, truth.frames], key=min)
            folder = new_folder(visit.folder)
            path, embedder = link(out, folder / out.name), visit.runtime.embedder
            visit.show(Clip(path, folder, embedder, visit.room, hidden=hidden, original=original))

    visit.open_dialog("flash", work, seconds=at_seconds)


@action
def restore_original(visit: Visit, _: Form) -> None:
    if original := _clip(visit).original:
        visit.show(original)


# The rows


@action
def set_budget(visit: Visit, form: Form) -> None:
    if form.text("unit") == "fps":
        _change(visit, budget=Budget(fps=form.number("fps") if form.text("fps") else 0.5))
    else:
        k = form.whole_number("k") if form.text("k") else min(FIRST_K, visit.room.limits.k)
        visit.room.limits.check_k(k)
        _change(visit, budget=Budget(max_k=k) if form.text("unit") == "max_k" else Budget(k=k))


@action
def set_backbone(visit: Visit, form: Form) -> None:
    _change(visit, backbone=form.text("backbone"))


@action
def toggle_sampler(visit: Visit, form: Form) -> None:
    specs, name = visit.settings.rows, form.text("sampler")
    others = tuple(spec for spec in specs if spec.name != name)
    _change(visit, rows=others if others != specs else (*specs, RowSpec(name)))


@action
def save_row(visit: Visit, form: Form) -> None:
    """Change a row's options, or add a row with them."""
    spec = RowSpec(form.text("sampler"))
    options: dict[str, Any] = {
        name: form.number(name) for name in SAMPLERS[spec.name].options() if form.text(name)
    }
    options |= {name: text for name in ("backbone", "query") if (text := form.text(name).strip())}
    if form.text("use_question"):
        options.setdefault("query", "")
    visit.room.limits.check_question(options.get("query", ""))
    spec, specs = replace(spec, options=options), visit.settings.rows
    if edited := form.text("row"):
        _change(visit, rows=tuple(replace(spec, id=s.id) if s.id == edited else s for s in specs))
    else:
        _change(visit, rows=(*specs, spec))
    visit.close_dialog()


@action
def remove_row(visit: Visit, form: Form) -> None:
    _change(visit, rows=tuple(spec for spec in visit.settings.rows if spec.id != form.text("row")))


@action
def stop_row(visit: Visit, form: Form) -> None:
    row = _row(visit, form)
    row.job.stop()
    if not any(other.job.is_running for other in visit.rows):
        row.clip.reading.stop()
    row.clip.approved_networks.discard(row.sampler.network_name or "")


@action
def run_row(visit: Visit, form: Form) -> None:
    """Start a row however long it takes, with any that wait for a click on the same network."""
    if not (row := _row(visit, form)).job.is_running:
        row.clip.approved_networks.add(network := row.sampler.network_name or "")
        waiting = [other for other in visit.rows if other.estimate_seconds and other is not row]
        visit.start([row, *(other for other in waiting if other.sampler.network_name == network)])


@action
def sweep_budgets(visit: Visit, _: Form) -> None:
    clip, rows, backbone = visit.clip, visit.rows, visit.settings.backbone
    if clip and (visit.sweep is None or visit.sweep.state in ("failed", "stopped")):
        visit.sweep = Job(lambda: sweep(clip, rows, backbone))


@action
def stop_sweep(visit: Visit, _: Form) -> None:
    if visit.sweep:
        visit.sweep.stop()


# The model


@action
def set_question(visit: Visit, form: Form) -> None:
    if (question := form.text("question")) != visit.settings.question:
        visit.room.limits.check_question(question)
        visit.forget_answers()
        _change(visit, question=question)


@action
def set_model(visit: Visit, form: Form) -> None:
    require_listed("model", form.text("model"), visit.runtime.model_names)
    visit.forget_answers()
    _change(visit, model=form.text("model"))


@action
def ask(visit: Visit, form: Form) -> None:
    """Ask the typed question, or with a `style` ask for a description."""
    _clip(visit)
    set_question(visit, form)
    stop_asking(visit, form)
    question = CAPTION_PROMPTS.get(form.text("style"), visit.settings.question)
    visit.asking = Asking(question, visit.rows, visit.runtime, visit.settings.model)


@action
def stop_asking(visit: Visit, _: Form) -> None:
    if visit.asking:
        visit.asking.job.stop()


# Dialogs


@action
def show_flash(visit: Visit, form: Form) -> None:
    if not (clip := _clip(visit)).is_read:
        raise InputError("A flash can be hidden once the video has been read.")
    timeline, seconds = clip.video.timeline, form.number("playhead")
    if not 0 < seconds < timeline.duration or clip.is_hidden(int(timeline.frame_at(seconds))):
        seconds = timeline.duration / 3
    visit.open_dialog("flash", seconds=seconds)


@action
def show_options(visit: Visit, form: Form) -> None:
    if form.text("row"):
        visit.open_dialog("options", spec=_row(visit, form).spec, is_new=False)
    else:
        visit.open_dialog("options", spec=RowSpec(form.text("sampler")), is_new=True)


@action
def show_frame(visit: Visit, form: Form) -> None:
    row, index = _row(visit, form), form.whole_number("index")
    if not row.selection or index not in row.selection.indices:
        raise InputError("That frame is no longer in the row.")

    def work(folder: Path) -> Path:
        row.clip.video.images([index])[0].save(path := folder / "frame.jpg", quality=95)
        return path

    visit.open_dialog("frame", work, row=row, position=row.selection.indices.index(index))


@action
def show_matrix(visit: Visit, form: Form) -> None:
    row = _row(visit, form)
    backbone = yardstick(row.clip, row.sampler.backbone_name or visit.settings.backbone)
    if picks := row.selection:
        visit.open_dialog("matrix", lambda to: draw_matrix(picks, backbone, to / "m.png"), row=row)


@action
def show_code(visit: Visit, form: Form) -> None:
    visit.open_dialog("code", row=_row(visit, form))


@action
def show_prompt(visit: Visit, form: Form) -> None:
    row = _row(visit, form)
    if visit.asking and row in visit.asking.prompts:
        visit.open_dialog("prompt", row=row, prompt=visit.asking.prompts[row])


@action
def download(visit: Visit, _: Form) -> None:
    rows, asking = visit.rows, visit.asking
    question, answers = (asking.question, dict(asking.answers)) if asking else ("", {})
    visit.open_dialog("download", lambda to: write_zip(rows, question, answers, to))


@action
def close_dialog(visit: Visit, _: Form) -> None:
    visit.close_dialog()
