"""One question, answered from each row's frames."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...close_ups import plan_close_ups, read_frames
from ...errors import InputError, ModelError
from ...prompt import label_frames
from ...selection import Selection
from ...vlm import Answer, Model, Request
from ..resources import costs
from ..resources.jobs import BackgroundJob, announce
from ..runtime import Runtime
from .clip import Clip
from .rows import Row


class Asking:
    """A question that has been asked, and each row's prompt and answer so far.

    Its job answers all the rows that are ready in one batch, and then any that were still at work.

    Args:
        question: What to ask.
        rows: Whose frames to ask about.
        runtime: Where the model runs.
        model_name: One of the runtime's models, or None for its first.
        close_ups: Whether the model gets the close-ups of the rows' events.

    Raises:
        InputError: The question is blank.
    """

    def __init__(
        self,
        question: str,
        rows: Sequence[Row],
        runtime: Runtime,
        model_name: str | None,
        *,
        close_ups: bool,
    ) -> None:
        if not question.strip():
            raise InputError("Type a question first.")
        self.question = question.strip()
        self.rows = rows
        self.answers: dict[Row, Answer] = {}
        self.prompts: dict[Row, str] = {}
        self._runtime = runtime
        self._model_name = model_name
        self.close_ups = close_ups
        self.job = BackgroundJob(lambda: self._answer_all(runtime.model(model_name)))

    def answer_for(self, row: Row) -> Answer | None:
        """Return what the model has said so far about a row's frames."""
        return self.answers.get(row)

    def save_pictures(self, row: Row, folder: Path) -> list[tuple[str, Path]]:
        """Inside a job, write the pictures that a row sent. Return each after its label."""
        assert row.selection
        model = self._runtime.model(self._model_name)
        with _requests(row.clip, [row.selection], self.question, model, self.close_ups) as [sent]:
            paths = [folder / f"{number}.png" for number in range(len(sent.images))]
            row.clip.pool.reserve_disk(sum(3 * each.width * each.height for each in sent.images))
            for image, path in zip(sent.images, paths, strict=True):
                image.save(path, compress_level=1)
        return list(zip(label_frames(sent.times, sent.notes), paths, strict=True))

    def _answer_all(self, model: Model) -> None:
        while True:
            unasked = [row for row in self.rows if row not in self.prompts]
            working = [row for row in unasked if row.job.is_running]
            ready = [row for row in unasked if row.selection]
            if ready:
                self._answer_batch(ready, model)
            elif working:
                working[0].job.follow()
            elif self.answers:
                return
            else:
                raise InputError("No row has frames to ask about.")

    def _answer_batch(self, rows: Sequence[Row], model: Model) -> None:
        selections = [row.selection for row in rows if row.selection]
        stream = stream_answers(
            rows[0].clip, selections, self.question, self._runtime, model, close_ups=self.close_ups
        )
        try:
            with closing(stream):
                for batch in stream:
                    self.prompts.update(zip(rows, batch.prompts, strict=True))
                    self.answers.update(zip(rows, batch.answers, strict=True))
        except ModelError:
            # A request's own failure comes once all have finished, and is shown on its row.
            if not all(row in self.answers and self.answers[row].finished for row in rows):
                raise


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
    with _requests(clip, selections, question, model, close_ups) as requests:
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
def _requests(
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
