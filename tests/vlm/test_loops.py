"""Answers that fall into a loop."""

import pytest

from framesift.vlm.door import Step
from framesift.vlm.loops import is_looping
from tests.support.asking import answers_to, request_for


@pytest.mark.parametrize(
    ("text", "frames", "expected"),
    [
        ("It shows " + "a rocket launch, " * 7, 6, True),
        ("It shows " + "a rocket launch, " * 7 + "a roc", 6, True),
        ("".join(f"{number}. A rocket lifts off.\n" for number in range(1, 9)), 6, True),
        ("一只猫在草地上，" * 12, 6, True),  # noqa: RUF001
        ("".join(f"{number}. A rocket lifts off.\n" for number in range(1, 7)), 6, False),
        ("".join(f"At {second} s a man walks. " for second in range(20)), 6, False),
        ("a rocket launch, " * 7 + "and then a cat.", 6, False),
        ("ha " * 10, 1, False),
        ("| a | b |\n" + "|---" * 40, 1, False),
        ("", 0, False),
    ],
)
def test_a_loop_is_told_from_an_answer_that_rightly_repeats(text, frames, expected):
    assert is_looping(text, frames) == expected


def test_a_local_model_is_stopped_once_every_answer_has_ended_or_looped(model, processor):
    tokenizer = processor.tokenizer
    looping = tokenizer.encode("a rocket launch, " * 14)
    ending = tokenizer.encode(
        "A cat. It is grey, and sits in a wide green meadow, where it looks at a bird for a while."
    )
    ending += [tokenizer.eos_token_id] * len(looping)
    steps = []

    def door(job):
        for tokens in zip(looping, ending, strict=False):
            steps.append(tokens)
            yield Step(list(tokens))

    model.door = door
    looped, ended = answers_to(model, request_for(1), request_for(2), max_new_tokens=200)
    assert looped.looped and looped.finished and not looped.truncated
    assert looped.text.count("rocket") == 5
    assert ended.text.endswith("for a while.") and not ended.looped
    assert len(steps) == ended.answer_tokens
