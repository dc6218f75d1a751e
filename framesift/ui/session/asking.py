"""The latest question, and its answers, which stay while the rows and settings change."""

import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError, ModelError
from ...progress import WAIT_REPORT_SECONDS
from ...prompt import label_frames
from ...selectors import Pick
from ...vlm import Answer, Model
from ..resources.jobs import BackgroundJob, announce, end_if_stopped
from ..runtime import Runtime
from .answers import requests_for, stream_answers
from .rows import Row


@dataclass(frozen=True)
class Exchange:
    """What the model was sent for one row, and what it has said so far."""

    picks: Sequence[Pick]
    prompt: str
    answer: Answer


class Asking:
    """A question, which each row of the page is asked once, as soon as it has frames.

    The rows that are ready go in one batch. An answer belongs to the frames that were sent, so a
    row that picks others has only an earlier answer, until it picks the same ones again.

    Args:
        question: What to ask.
        rows: Those on the page. Call `follow` when they change.
        runtime: Where the model runs.
        model_name: One of the runtime's models, or None for its first.
        close_ups: Whether the model gets the close-ups of the rows' events.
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
        self.question = question
        self.model_name = model_name
        self.close_ups = close_ups
        self._runtime = runtime
        self._exchanges: dict[str, Exchange] = {}  # by the row's id
        self._rows = rows
        self._is_idle = False  # whether its job ran out of rows, which a stopped one has not
        self._lock = threading.Lock()  # guards the three above
        self.job = BackgroundJob(self._answer_all)

    @property
    def answers(self) -> list[Answer]:
        """All of them, whether or not their rows are still on the page."""
        return [exchange.answer for exchange in self._exchanges.copy().values()]

    def exchange_for(self, row: Row) -> Exchange | None:
        """Return the exchange about the very frames that a row has now."""
        exchange = self._exchanges.get(row.spec.id)
        if exchange and row.selection and row.selection.picks == exchange.picks:
            return exchange
        return None

    def answer_for(self, row: Row) -> Answer | None:
        """Return what the model has said so far about a row's frames."""
        exchange = self.exchange_for(row)
        return exchange.answer if exchange else None

    def earlier_exchange_for(self, row: Row) -> Exchange | None:
        """Return the exchange about frames that a row no longer has."""
        return None if self.exchange_for(row) else self._exchanges.get(row.spec.id)

    def follow(self, rows: Sequence[Row]) -> None:
        """Take note of the page's rows, and go on if any has yet to be asked."""
        with self._lock:
            self._rows = rows
            if self._is_idle and self._rows_to_ask():
                self._start()

    def keep_only(self, row_ids: Collection[str]) -> None:
        """Forget the exchanges of all other rows."""
        with self._lock:
            self._exchanges = {id_: each for id_, each in self._exchanges.items() if id_ in row_ids}

    def resume(self) -> None:
        """If it was stopped, ask again for the answers that were cut short or never begun."""
        with self._lock:
            if self.job.state == "stopped":
                self._forget_unfinished()
                self._start()

    def save_pictures(self, row: Row, folder: Path) -> list[tuple[str, Path]]:
        """Inside a job, write the pictures that a row sent. Return each after its label."""
        assert row.selection
        model = self._runtime.model(self.model_name)
        requests = requests_for(row.clip, [row.selection], self.question, model, self.close_ups)
        with requests as [sent]:
            paths = [folder / f"{number}.png" for number in range(len(sent.images))]
            row.clip.pool.reserve_disk(sum(3 * each.width * each.height for each in sent.images))
            for image, path in zip(sent.images, paths, strict=True):
                image.save(path, compress_level=1)
        return list(zip(label_frames(sent.times, sent.notes), paths, strict=True))

    def _start(self) -> None:
        self._is_idle = False
        self.job = BackgroundJob(self._answer_all)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Inside the job, hold the lock. A stopped job ends here, as another may have its place."""
        with self._lock:
            end_if_stopped()
            yield

    def _rows_to_ask(self) -> list[Row]:
        unasked = [row for row in self._rows if row.spec.id not in self._exchanges]
        return [row for row in unasked if row.job.is_running or row.selection]

    def _answer_all(self) -> None:
        model = self._runtime.model(self.model_name)
        while rows := self._next_rows():
            ready = [row for row in rows if row.selection]
            if ready:
                self._answer_batch(ready, model)
            else:
                announce("Waiting for frames")
                time.sleep(WAIT_REPORT_SECONDS)
        if not self._exchanges:
            raise InputError("No row has frames to ask about yet.")

    def _next_rows(self) -> list[Row]:
        with self._changing():
            rows = self._rows_to_ask()
            self._is_idle = not rows
        return rows

    def _answer_batch(self, rows: Sequence[Row], model: Model) -> None:
        ids = [row.spec.id for row in rows]
        selections = [row.selection for row in rows if row.selection]
        picks = [selection.picks for selection in selections]
        stream = stream_answers(
            rows[0].clip, selections, self.question, self._runtime, model, close_ups=self.close_ups
        )
        try:
            with closing(stream):
                for batch in stream:
                    exchanges = map(Exchange, picks, batch.prompts, batch.answers)
                    with self._changing():
                        self._exchanges.update(zip(ids, exchanges, strict=True))
                        if not any(row in self._rows for row in rows):  # none is left to show them
                            self._forget_unfinished()
                            return
        except ModelError:
            # A request's own failure comes once all have finished, and is shown on its row.
            answers = [self.answer_for(row) for row in rows]
            if not all(answer and answer.finished for answer in answers):
                raise

    def _forget_unfinished(self) -> None:
        exchanges = self._exchanges.items()
        self._exchanges = {id_: each for id_, each in exchanges if each.answer.finished}
