"""A session's rows and answers as a `Comparison`: for the conclusion, the report and the zip."""

from collections.abc import Sequence

from ...comparison.answers import without_folders
from ...comparison.contents import Contents
from ...comparison.facts import AskedQuestion, ComparedRow, Comparison, RowState
from .asking import Asking
from .clip import Clip
from .rows import Row
from .settings import PageSettings


def comparison_of(
    clip: Clip,
    rows: Sequence[Row],
    settings: PageSettings,
    contents: Contents | None,
    asking: Asking | None,
    models: Sequence[str],
) -> Comparison:
    """Return things as they stand. It waits for no job, so every redraw can call it.

    Of `models`, the names of those that the server has, no folder is left in an error.
    """
    backbone = clip.free_backbone(settings.backbone)
    question = None
    if asking:  # before its answers, or one that ends meanwhile would pass for stopped
        job = asking.job
        is_running = job.is_running
        error = without_folders(job.error, *models)
        question = AskedQuestion(asking.question, asking.close_ups, is_running, error)
    return Comparison(
        video=clip.video,
        budget=settings.budget,
        time_range=settings.time_range,
        rows=[_compared(row, backbone, asking) for row in rows],
        flashes=clip.flashes,
        contents=contents,
        distortion_backbone=backbone,
        close_ups=settings.close_ups,
        question=question,
    )


def _compared(row: Row, backbone: str, asking: Asking | None) -> ComparedRow:
    state: RowState = row.job.state  # before its picks, which it may get meanwhile
    if row.selection is None:
        return ComparedRow(
            row.sampler, "waiting" if state == "done" else state, error=row.job.error
        )
    return ComparedRow(
        row.sampler,
        "done",
        row.selection,
        seconds=row.seconds,
        distortion=row.distortion(backbone) if row.clip.is_read else None,
        repeats=row.repeats,
        answer=asking.answer_for(row) if asking else None,
    )
