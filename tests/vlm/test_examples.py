"""Each of the page's examples makes its point on the real model for a CPU."""

from dataclasses import replace

import pytest
from PIL import Image

from framesift import Selection, Video, ask, select
from framesift.cli.checking import SOUGHT, names_what_is_sought
from framesift.selectors import Event, Pick, Uniform
from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.session.settings import FIRST_K
from framesift.vlm import Request, load_model
from framesift.vlm.catalog import SMALL_MODEL

every_example = pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)


@every_example
def test_the_model_names_what_sift_catches(example):
    video = Video(example.video)
    for k in FIRST_K, FIRST_K + 2:
        answer = ask(select(video, k=k), example.question, model=SMALL_MODEL, max_new_tokens=24)
        assert names_what_is_sought(example.name, answer.text), f"K={k}: {answer}"


@every_example
def test_the_question_does_not_give_the_answer_away(example):
    assert not names_what_is_sought(example.name, example.question)


@every_example
def test_even_spacing_misses_what_is_hidden_at_any_budget_near_the_pages(example):
    timeline = Video(example.video).timeline
    picked = {index for k in range(1, 21) for index in timeline.uniform_indices(k).tolist()}
    assert not any(flash.is_caught_by(picked) for flash in example.flashes)


def test_the_check_knows_every_example_and_together_they_are_small():
    assert list(SOUGHT) == list(EXAMPLES)
    assert sum(example.video.stat().st_size for example in EXAMPLES.values()) < 12e6


@pytest.mark.parametrize("k", [1, 2, 3, 5, 8, 16])
def test_close_ups_add_at_most_a_tenth_to_the_prompt(k):
    """At worst every pick is an event with the longest of notes, and the question is one word."""
    event = Event(0, 9.9, (0.9, 0.9, 1.0, 1.0))
    video = Video([Image.new("RGB", (640, 360))] * k, times=range(k))
    picks = Selection(video, Uniform(), [Pick(index, "", "event", event) for index in range(k)])
    request = Request.about(picks, "Why")
    codec = load_model(SMALL_MODEL)._codec
    lengths = [
        codec.encode([each])["input_ids"].size for each in (request, replace(request, notes=()))
    ]
    assert lengths[0] <= 1.1 * lengths[1]
    assert any(request.notes) == (k > 2)
