"""An answer's notes, what a visitor who waits is told, and the names of models."""

import pytest
from markupsafe import Markup

import framesift
from framesift import Answer
from framesift.comparison.answers import model_title
from framesift.comparison.templating import environment
from framesift.progress import reporting_to
from framesift.vlm import Progress
from tests.support.barcode import AWKWARD

SILENT = Answer("", "m")
WRITING = Answer("A", "m")
DONE = Answer("A cat", "m", finished=True)


@pytest.mark.parametrize(
    ("fields", "is_running", "shown"),
    [
        ({"finished": True}, True, "A cat 2.0 s"),
        ({"finished": True, "answer_tokens": 3}, False, "A cat 3 tokens out, 2.0 s"),
        (
            {"finished": True, "truncated": True, "prompt_tokens": 90, "answer_tokens": 3},
            True,
            "A cat Cut off at the token limit · 90 tokens in, 3 out, 2.0 s",
        ),
        (
            {"finished": True, "looped": True},
            False,
            "A cat Stopped, as it kept repeating itself · 2.0 s",
        ),
        ({}, True, "A cat… Still being written · 2.0 s"),
        ({}, False, "A cat Stopped before it ended · 2.0 s"),
    ],
)
def test_an_answer_says_how_it_ended_and_only_the_counts_that_are_known(fields, is_running, shown):
    picks = framesift.select(AWKWARD / "vp9.webm", k=1, sampler="uniform")
    macros = environment().get_template("answers.html").module
    html = macros.text_and_notes(Answer("A cat", "m", seconds=2, **fields), picks, True, is_running)
    assert Markup(html).striptags() == shown


@pytest.mark.parametrize(
    ("progress", "stage"),
    [
        (Progress((SILENT,), 0, 6, "the chat server"), "Waiting for the chat server"),
        (Progress((SILENT,), 2, 6), "The model is reading frames"),
        (Progress((DONE, SILENT), 6, 12), "The model is reading frames"),
        (Progress((WRITING, SILENT), 6, 12), "The model is answering"),
        (Progress((SILENT,), 6, 6), "The model is answering"),
    ],
)
def test_progress_says_only_what_is_known(progress, stage):
    stages = []
    with reporting_to(lambda name, *_: stages.append(name)):
        progress.report()
    assert stages == [stage]


@pytest.mark.parametrize(
    "titles",
    [
        {"Qwen/VL": "VL", "other/Smol": "Smol"},
        {"Qwen/VL": "Qwen/VL", "mine/VL": "mine/VL", "other/Smol": "Smol"},
        {"/srv/runs/1/best/": "1/best", "/srv/runs/2/best": "2/best"},
        {"VL": "VL", "Qwen/VL": "Qwen/VL"},
    ],
)
def test_models_with_the_same_last_name_are_told_apart(titles):
    assert {name: model_title(name, titles) for name in titles} == titles
