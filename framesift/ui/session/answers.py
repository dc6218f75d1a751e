"""Sending selections to a model, for the page and the API."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ...close_ups import plan_close_ups, read_frames
from ...selection import Selection
from ...vlm import Answer, Model, Request
from ..resources import costs
from ..resources.jobs import announce
from ..runtime import Runtime
from .clip import Clip
from .rows import Row


@dataclass(frozen=True)
class AnswerBatch:
    """What the model was sent for each selection, and what it has said so far."""

    prompts: Sequence[str]
    answers: Sequence[Answer]


def stream_answers(
    clip: Clip,
    selections: Sequence[Selection],
    question: str,
    runtime: Runtime,
    model: Model,
    *,
    close_ups: bool,
) -> Generator[AnswerBatch]:
    """Inside a job, ask about each of a clip's selections in one batch.

    Raises:
        ModelError: As `Model.stream` does.
        OverCapacityError: The server has too little memory left for the frames.
    """
    indices = [index for selection in selections for index in selection.indices]
    with requests_for(clip, selections, question, model, close_ups) as requests:
        prompts = [model.prompt_text(request) for request in requests]
        announce("Waiting for the model")
        start = reading_ended = time.perf_counter()
        with closing(model.stream(requests)) as stream:
            for progress in stream:
                if progress.frames_read < progress.frames_total:
                    reading_ended = time.perf_counter()
                progress.report()
                yield AnswerBatch(prompts, progress.answers)

    rates = runtime.model_rates[model.name]
    seen = clip.frames_asked_about[model.name]
    rates.reading.record(len(set(indices) - seen), reading_ended - start)
    rates.answering.record(len(indices), time.perf_counter() - reading_ended)
    seen.update(indices)


@contextmanager
def requests_for(
    clip: Clip, selections: Sequence[Selection], question: str, model: Model, close_ups: bool
) -> Iterator[list[Request]]:
    """Give a request for each selection, and hold the memory that their pictures take."""
    picks = [selection.picks for selection in selections]
    pictures = len({pick.index for row in picks for pick in row})
    if close_ups:
        pictures += sum(len(plan_close_ups(row)) for row in picks)
    with clip.pool.reserving_memory(pictures * model.max_pixels * costs.IMAGE_BYTES_PER_PIXEL):
        rows = read_frames(clip.video, picks, model.max_pixels, close_ups=close_ups)
        yield [Request(row.images, row.times, question, row.notes) for row in rows]


def seconds_to_answer(rows: Sequence[Row], runtime: Runtime, model_name: str) -> float:
    """Estimate the answers for the rows that have picks. The model reads a frame only once."""
    indices = [index for row in rows if row.selection for index in row.selection.indices]
    if not indices:
        return 0
    rates = runtime.model_rates[model_name]
    unseen = set(indices) - rows[0].clip.frames_asked_about[model_name]
    return rates.reading.seconds_for(len(unseen)) + rates.answering.seconds_for(len(indices))
