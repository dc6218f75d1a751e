"""Asking a model about picked frames, and a judge about its caption. Replies are kept raw."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from .. import close_ups
from ..errors import InputError, ModelError
from ..runs.plans import model_identity
from ..selection import Selection
from ..vlm import Model, Request, ScoringModel
from . import choices, judging
from .items import Item, Question

SHORT_TOKENS = 48  # for a choice or a verdict
LONG_TOKENS = 512  # for a caption or its list of events
REQUESTS_AT_ONCE = 8

Findings = dict[str, Any]


@dataclass(frozen=True)
class QAModels:
    """The models of question answering.

    Attributes:
        model: Sees the picked frames, and answers multiple choice or writes a caption.
        judge: Sees only text, and scores the caption.
        from_caption: The judge answers the multiple choice too, from the caption alone.
        close_ups: Whether the model gets close-ups. With "both", a selection that has any is also
            asked about without them.
        likelihood: Multiple choice is also scored by the likelihood of each option.

    Raises:
        InputError: `likelihood` is set, but the model is not local or does not choose.
    """

    model: Model
    judge: Model | None = None
    from_caption: bool = False
    close_ups: bool | Literal["both"] = True
    likelihood: bool = False

    def __post_init__(self) -> None:
        if self.likelihood and not isinstance(self.model, ScoringModel):
            raise InputError(f"likelihood needs a local model, and {self.model.name} is not one")
        if self.likelihood and self.from_caption:
            raise InputError("likelihood scores answers from the frames, not from a caption")

    @property
    def settings(self) -> dict[str, Any]:
        """All that could change a reply."""
        settings: dict[str, Any] = {
            "model": model_identity(self.model.name),
            "max_pixels": self.model.max_pixels,
            "prompt": {"choice": choices.PROMPT, "choice_tokens": SHORT_TOKENS},
        }
        if self.close_ups:
            settings["close_ups"] = {
                "revision": close_ups.REVISION,
                "both": self.close_ups == "both",
            }
        if self.likelihood:
            settings["likelihood"] = choices.REPLY
        if self.judge:
            settings |= {
                "judge": model_identity(self.judge.name),
                "from_caption": self.from_caption,
            }
            settings["prompt"] |= {**judging.PROMPTS, "caption_tokens": LONG_TOKENS}
        server = getattr(self.model, "server", None)  # which is the judge's too
        if server and json.loads(server.fields_json):  # as a digest, since they may hold a secret
            settings["request_fields"] = hashlib.sha256(server.fields_json.encode()).hexdigest()
        return settings

    def answer(self, item: Item, picks: Selection) -> Findings:
        """Return the parts of a selection's record that the item's questions call for.

        Raises:
            ModelError: A model failed, or gave an empty reply.
        """
        if not (item.questions or item.caption_events):
            return {}
        found = self._answer(item, picks, with_close_ups=bool(self.close_ups))
        if self.close_ups == "both" and close_ups.plan_close_ups(picks.picks):
            found["without_close_ups"] = self._answer(item, picks, with_close_ups=False)
        return found

    def _answer(self, item: Item, picks: Selection, *, with_close_ups: bool) -> Findings:
        closed = [question for question in item.questions if question.options]
        open_ended = [question for question in item.questions if not question.options]
        describe = Request.about(
            picks, judging.CAPTION, max_pixels=self.model.max_pixels, close_ups=with_close_ups
        )

        found: Findings = {}
        if needs_judge(item, self.from_caption):
            [found["caption"]] = _replies(self.model, [describe], LONG_TOKENS)
        if closed:
            prompts = [choices.choice_prompt(q.question, q.options) for q in closed]
            if self.from_caption:
                replies = self._answer_from(found["caption"], prompts)
            else:
                requests = [replace(describe, question=prompt) for prompt in prompts]
                replies = _replies(self.model, requests, SHORT_TOKENS)
            found["choices"] = _with_replies(closed, replies)
            if self.likelihood:
                for question, answer in zip(closed, found["choices"], strict=True):
                    answer["likelihoods"] = self._weigh_options(question, describe)
        if open_ended:
            found["graded"] = self._grade(found["caption"], open_ended)
        if item.caption_events:
            found["caption_events"] = self._compare_events(found["caption"], item)
        return found

    def _weigh_options(self, question: Question, frames: Request) -> list[float]:
        """Ask about another request's frames, with the options in each of their rotations."""
        assert isinstance(self.model, ScoringModel)
        requests = [
            replace(frames, question=choices.choice_prompt(question.question, options))
            for options in choices.rotations(question.options)
        ]
        replies = [choices.REPLY.format(letter=each) for each in choices.LETTERS[: len(requests)]]
        return choices.option_likelihoods(self.model.log_likelihoods(requests, replies))

    def _answer_from(self, caption: str, questions: Sequence[str]) -> list[str]:
        prompts = [judging.FROM_CAPTION.format(caption=caption, question=q) for q in questions]
        return self._consult(prompts)

    def _grade(self, caption: str, questions: Sequence[Question]) -> list[Findings]:
        """VDC's two steps, kept apart so that the judge answers without seeing the truth."""
        replies = self._answer_from(caption, [question.question for question in questions])
        answered = _with_replies(questions, replies)
        verdicts = self._consult([judging.GRADE.format(**answer) for answer in answered])
        return [{**a, "verdict": verdict} for a, verdict in zip(answered, verdicts, strict=True)]

    def _compare_events(self, caption: str, item: Item) -> Findings:
        """DREAM-1K: check the events of each caption against the other caption."""
        [listed] = self._consult([judging.LIST_EVENTS.format(caption=caption)], LONG_TOKENS)
        return {
            "listed": listed,
            "recall": self._entailed_by(caption, item.caption_events),
            "precision": self._entailed_by(item.caption, judging.events_in(listed)),
        }

    def _entailed_by(self, caption: str, events: Sequence[str]) -> list[Findings]:
        verdicts = self._consult([judging.ENTAILS.format(caption=caption, event=e) for e in events])
        return [{"event": e, "verdict": v} for e, v in zip(events, verdicts, strict=True)]

    def _consult(self, prompts: Sequence[str], tokens: int = SHORT_TOKENS) -> list[str]:
        assert self.judge  # `evaluate` has checked
        return _replies(self.judge, [Request([], [], text) for text in prompts], tokens)


def needs_judge(item: Item, from_caption: bool) -> bool:
    """Say whether any part of an item is scored from a caption."""
    return bool(item.caption_events) or any(from_caption or not q.options for q in item.questions)


def _replies(model: Model, requests: Sequence[Request], tokens: int) -> list[str]:
    texts = []
    for start in range(0, len(requests), REQUESTS_AT_ONCE):
        *_, last = model.stream(requests[start : start + REQUESTS_AT_ONCE], max_new_tokens=tokens)
        texts += [answer.text for answer in last.answers]
    if not all(text.strip() for text in texts):  # to score it as wrong would blame the frames
        raise ModelError(f"{model.name} gave an empty answer.")
    return texts


def _with_replies(questions: Sequence[Question], replies: Sequence[str]) -> list[Findings]:
    return [{**asdict(q), "reply": reply} for q, reply in zip(questions, replies, strict=True)]
