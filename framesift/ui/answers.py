"""One question, answered from each row's frames."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache

from ..errors import InputError, ModelError
from ..progress import report
from ..selection import Selection
from ..vlm import Answer, Model, Request
from .clip import Clip
from .jobs import Job, announce
from .pace import Pace
from .rows import Row
from .runtime import GPU_BACKBONE, Runtime

READING = "The model is reading frames"
BYTES_A_PIXEL = 4  # in a Pillow image


class Asking:
    """Answers all the rows that are ready in one batch, and then any that were still at work."""

    def __init__(
        self, question: str, rows: Sequence[Row], runtime: Runtime, model_name: str | None
    ) -> None:
        if not question.strip():
            raise InputError("Type a question first.")
        self.question, self.rows = question.strip(), rows
        self.answers: dict[Row, Answer] = {}
        self.prompts: dict[Row, str] = {}
        self.job = Job(lambda: self._run(runtime, runtime.model(model_name)))

    def _run(self, runtime: Runtime, model: Model) -> None:
        while True:
            waiting = [row for row in self.rows if row not in self.prompts]
            working = [row for row in waiting if row.job.is_running]
            if ready := {row: row.selection for row in waiting if row.selection}:
                selections = list(ready.values())
                replies = answer(self.rows[0].clip, selections, self.question, runtime, model)
                try:
                    with closing(replies):
                        for reply in replies:
                            self.prompts.update(zip(ready, reply.prompts, strict=True))
                            self.answers.update(zip(ready, reply.answers, strict=True))
                except ModelError:  # a request's own failure is shown on its row
                    if not all(row in self.answers and self.answers[row].finished for row in ready):
                        raise
            elif working:
                working[0].job.follow()
            elif self.answers:
                return
            else:
                raise InputError("No row has frames to ask about.")


@dataclass(frozen=True)
class Reply:
    """What the model was sent for each selection, and what it has said so far."""

    prompts: Sequence[str]
    answers: Sequence[Answer]


def answer(
    clip: Clip, selections: Sequence[Selection], question: str, runtime: Runtime, model: Model
) -> Generator[Reply]:
    """Ask about each selection in one batch, inside a job."""
    indices = [index for selection in selections for index in selection.indices]
    with clip.room.using_memory(len(set(indices)) * model.max_pixels * BYTES_A_PIXEL):
        images = dict(clip.video.iter_images(indices, max_pixels=model.max_pixels))
        requests = [
            Request([images[index] for index in selection.indices], selection.times, question)
            for selection in selections
        ]
        prompts = [model.prompt_text(request) for request in requests]
        announce(READING)
        start = read_at = time.perf_counter()
        with closing(model.stream(requests)) as stream:
            for progress in stream:
                if progress.frames_read < progress.frames_total:
                    read_at = time.perf_counter()
                    report(READING, progress.frames_read, progress.frames_total)
                else:
                    announce("The model is answering")
                yield Reply(prompts, progress.answers)
    reading, answering = _paces(runtime, model.name)
    reading.record(len(images.keys() - clip.frames_asked_about[model.name]), read_at - start)
    answering.record(len(indices), time.perf_counter() - read_at)
    clip.frames_asked_about[model.name].update(indices)


def seconds_to_answer(rows: Sequence[Row], runtime: Runtime, model_name: str) -> float:
    """Estimate the answers to a question. The model reads a frame only once."""
    if not (indices := [index for row in rows if row.selection for index in row.selection.indices]):
        return 0
    new = set(indices) - rows[0].clip.frames_asked_about[model_name]
    reading, answering = _paces(runtime, model_name)
    return reading.seconds_for(len(new)) + answering.seconds_for(len(indices))


@cache
def _paces(runtime: Runtime, _model_name: str) -> tuple[Pace, Pace]:
    """Return a model's pace for a frame that is new to it, and for any frame in a prompt."""
    has_gpu = runtime.default_backbone == GPU_BACKBONE
    return (Pace(guess=0.05), Pace(guess=0.3)) if has_gpu else (Pace(guess=1.7), Pace(guess=0.4))
