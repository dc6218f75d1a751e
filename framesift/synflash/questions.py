"""SynFlash's two multiple-choice questions."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..backbones import SIGLIP, embed
from ..errors import InputError

DISTRACTORS = 3
TEXT_BATCH = 64


def nearest_labels(labels: Iterable[str]) -> dict[str, list[str]]:
    """Return the other labels, nearest first by SigLIP's text embedding, for each label.

    Raises:
        InputError: There are too few labels for a question's options.
    """
    names = sorted(set(labels))
    if len(names) <= DISTRACTORS:
        raise InputError(f"questions need pictures with four labels or more; got {len(names)}")
    phrases = [f"a photo of a {name}." for name in names]
    batches = (phrases[start : start + TEXT_BATCH] for start in range(0, len(names), TEXT_BATCH))
    vectors = np.concatenate([embed(SIGLIP, batch) for batch in batches])
    return {
        name: [names[i] for i in np.argsort(-(vectors @ vector), kind="stable") if names[i] != name]
        for name, vector in zip(names, vectors, strict=True)
    }


def anomaly_retrieval(
    label: str, nearest: Sequence[str], present: Sequence[str], rng: random.Random
) -> dict[str, Any]:
    """Ask what was hidden. No distractor is among the labels `present` in the video."""
    distractors = [other for other in nearest if other not in present][:DISTRACTORS]
    question = "What unexpected object appears briefly?"
    return _shuffled("anomaly_retrieval", question, label, [label, *distractors], rng)


def temporal_ordering(
    label: str, scene: int, captions: dict[int, str], rng: random.Random
) -> dict[str, Any]:
    """Ask where the insert, which is in `scene`, lies against one of the captioned scenes."""
    reference, caption = rng.choice(sorted(captions.items()))
    caption = caption.strip().rstrip(".")
    question = (
        f"Does the unexpected {label} appear before, during, or after the scene showing "
        f"{caption[:1].lower()}{caption[1:]}?"
    )
    if scene < reference:
        answer = "before"
    elif scene > reference:
        answer = "after"
    else:
        answer = "during"
    return _shuffled("temporal_ordering", question, answer, ["before", "during", "after"], rng)


def _shuffled(
    task: str, question: str, answer: str, options: list[str], rng: random.Random
) -> dict[str, Any]:
    rng.shuffle(options)
    return {"task": task, "question": question, "options": options, "answer": answer}
