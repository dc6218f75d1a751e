"""One question, answered from each row's frames."""

from collections.abc import Sequence
from contextlib import closing

from ..progress import report
from ..vlm import Answer, Model, Request
from .jobs import Job, announce
from .rows import Row
from .runtime import Runtime


class Asking:
    """Answers all the rows that are ready in one batch, and then any that were still at work."""

    def __init__(self, question: str, rows: Sequence[Row], runtime: Runtime) -> None:
        if not question.strip():
            raise ValueError("Type a question first.")
        self.question, self.rows = question.strip(), rows
        self.answers: dict[Row, Answer] = {}
        self.prompts: dict[Row, str] = {}
        self.job = Job(lambda: self._run(runtime))

    def _run(self, runtime: Runtime) -> None:
        model = runtime.model()
        while True:
            waiting = [row for row in self.rows if row not in self.prompts]
            working = [row for row in waiting if row.job.is_running]
            if ready := [row for row in waiting if row.selection]:
                self._answer(ready, model)
            elif working:
                working[0].job.follow()
            elif self.answers:
                return
            else:
                raise ValueError("No row has frames to ask about.")

    def _answer(self, rows: list[Row], model: Model) -> None:
        selections = [row.selection for row in rows if row.selection]
        indices = [index for selection in selections for index in selection.indices]
        images = dict(rows[0].clip.video.iter_images(indices, max_pixels=model.max_pixels))
        requests = [
            Request([images[index] for index in selection.indices], selection.times, self.question)
            for selection in selections
        ]
        self.prompts.update(zip(rows, map(model.prompt_text, requests), strict=True))
        announce("The model is reading frames")
        with closing(model.stream(requests)) as stream:
            for progress in stream:
                if progress.frames_read < progress.frames_total:
                    report(
                        "The model is reading frames", progress.frames_read, progress.frames_total
                    )
                else:
                    announce("The model is answering")
                self.answers.update(zip(rows, progress.answers, strict=True))
