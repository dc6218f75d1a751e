"""Requests for a model, and ways to collect its answers."""

import pytest

from framesift import ModelError
from framesift.vlm import Request
from harness.footage import noise


def request_for(*seeds, question="What happens?", size=(96, 64)):
    return Request([noise(seed, size) for seed in seeds], [float(s) for s in seeds], question)


def answers_to(model, *requests, max_new_tokens=8):
    *_, last = model.stream(requests, max_new_tokens=max_new_tokens)
    return last.answers


def answers_despite_failure(model, *requests):
    """Return the last answers of a stream that ends in a ModelError, and that error."""
    steps = []
    with pytest.raises(ModelError) as error:
        for progress in model.stream(requests, max_new_tokens=8):
            steps.append(progress)
    assert all(answer.finished for answer in steps[-1].answers)
    assert steps[-1].frames_read == steps[-1].frames_total
    return steps[-1].answers, error.value


def record_jobs(model):
    """Return a list that gains each job that goes through the model's door."""
    jobs, door = [], model.door

    def recording_door(job):
        jobs.append(job)
        yield from door(job)

    model.door = recording_door
    return jobs
