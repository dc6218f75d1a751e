"""Streaming, stopping, failing and the door."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from framesift.errors import ModelError
from framesift.vlm import Request, local
from framesift.vlm.cache import FeatureCache
from framesift.vlm.door import Step
from framesift.vlm.local import LocalModel, split_batches
from harness.footage import noise
from tests.support.asking import (
    answers_despite_failure,
    answers_to,
    record_jobs,
    request_for,
)


def test_rows_end_on_their_own_and_text_only_grows(model, processor):
    tokenizer = processor.tokenizer
    short = tokenizer.encode(" é!<|im_end|><|endoftext|>")
    long = tokenizer.encode("a 猫b")

    def scripted_door(job):
        yield from (Step(list(step)) for step in zip(short, long, strict=True))

    model.door = scripted_door
    steps = list(model.stream([request_for(1), request_for(2)], max_new_tokens=6))
    assert [step.answers[0].text for step in steps] == ["", "", "é", "é!", "é!", "é!"]
    assert [step.answers[1].text for step in steps] == ["a", "a", "a", "a", "a 猫", "a 猫b"]
    endings = [(a.answer_tokens, a.finished, a.truncated) for a in steps[-1].answers]
    assert endings == [(5, True, False), (6, True, True)]


def test_progress_counts_distinct_frames(model):
    answers_to(model, request_for(1))
    steps = list(model.stream([request_for(1, 2), request_for(2, 3)], max_new_tokens=1))
    assert {(step.frames_read, step.frames_total) for step in steps} - {(1, 3)} == {(2, 3), (3, 3)}


def test_the_door_needs_only_pickles_and_the_caller_keeps_the_features(model, network, processor):
    jobs = []

    def door_to_a_fresh_worker(job):
        jobs.append(job)
        for event in LocalModel("worker", network, processor).door(pickle.loads(pickle.dumps(job))):
            yield pickle.loads(pickle.dumps(event))

    model.door = door_to_a_fresh_worker
    first, second = (answers_to(model, request_for(1, 2))[0] for _ in range(2))
    assert first.text == second.text != ""
    assert [(len(job.new_frames), len(job.features)) for job in jobs] == [(2, 0), (0, 2)]
    assert b"torch" not in pickle.dumps(jobs)


def test_closing_stops_a_job_that_waits_and_one_in_the_middle_of_a_frame(model, network):
    block, entered = network.model.visual.blocks[0], threading.Event()

    def encode_for_ever(*args, **kwargs):
        entered.set()
        while True:
            block(*args, **kwargs)

    network.model.visual.blocks[1].forward = encode_for_ever
    running, waiting = model.stream([request_for(1)]), model.stream([request_for(2)])
    next(running)
    entered.wait()
    assert next(waiting).waiting_for == "the model to finish another question"
    assert next(running).waiting_for == ""
    waiting.close()
    running.close()

    del network.model.visual.blocks[1].forward
    assert "framesift-vlm" not in [thread.name for thread in threading.enumerate()]
    assert answers_to(model, request_for(1))[0].finished


def test_threads_get_their_own_answers(model):
    requests = [request_for(seed, seed + 1, question="Why?" * seed) for seed in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        at_once = list(pool.map(lambda request: answers_to(model, request)[0].text, requests))
    assert at_once == [answers_to(model, request)[0].text for request in requests]


@pytest.mark.parametrize(
    "request_",
    [
        pytest.param(Request([noise(0, (640, 360))] * 5000, range(5000), "Why?"), id="far over"),
        pytest.param(Request([noise(0)] * 190, range(190), "Why?"), id="over by its labels"),
    ],
)
def test_overflowing_the_context_says_what_to_lower(model, request_):
    jobs = record_jobs(model)
    with pytest.raises(ModelError, match=r"tiny holds 4,096 tokens.*Lower the number of frames"):
        answers_to(model, request_)
    assert not jobs


@pytest.mark.parametrize(
    ("fail", "words"),
    [
        pytest.param(lambda: torch.empty(2**60, dtype=torch.uint8), "memory. Lower", id="memory"),
        pytest.param(lambda: 1 / 0, "ZeroDivisionError: division by zero", id="anything else"),
    ],
)
def test_a_failure_keeps_its_words_and_the_model_carries_on(model, network, fail, words):
    failing = network.register_forward_pre_hook(lambda *_: fail())
    with pytest.raises(ModelError, match=f"tiny could not answer.*{words}"):
        answers_to(model, request_for(1))
    failing.remove()
    assert answers_to(model, request_for(1))[0].finished


def test_a_request_that_overflows_leaves_the_others_their_answers(model):
    too_long = Request([noise(0)] * 500, range(500), "Why?")
    (refused, answered), error = answers_despite_failure(model, too_long, request_for(1))
    assert refused.error == str(error) and "holds 4,096 tokens" in refused.error
    assert (answered.text, answered.error) == (answers_to(model, request_for(1))[0].text, None)


def test_a_batch_of_too_many_tokens_is_split(model, monkeypatch):
    requests = [request_for(seed, seed + 1) for seed in range(3)]
    together = answers_to(model, *requests)
    monkeypatch.setattr(local, "MAX_BATCH_TOKENS", 2 * (together[0].prompt_tokens + 8))
    jobs = record_jobs(model)
    assert [a.text for a in answers_to(model, *requests)] == [a.text for a in together]
    assert [len(job.inputs["input_ids"]) for job in jobs] == [2, 1]


def test_a_batch_that_runs_out_of_memory_is_halved_until_it_fits(model, network):
    requests = [request_for(1), request_for(2), request_for(*range(9)), request_for(3)]
    alone = [answers_to(model, request)[0] for request in requests]

    def hold_two_short_prompts(_module, _args, inputs):
        if inputs["input_ids"].numel() > 2 * alone[0].prompt_tokens:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(hold_two_short_prompts, with_kwargs=True)
    answers, error = answers_despite_failure(model, *requests)
    assert [answer.text for answer in answers] == [alone[0].text, alone[1].text, "", alone[3].text]
    assert answers[2].error == str(error) and "out of memory" in str(error)


@pytest.mark.parametrize("seed", range(10))
def test_batches_hold_every_row_once_and_fit(seed):
    lengths = np.random.default_rng(seed).integers(1, 30, size=seed).tolist()
    batches = [lengths[batch] for batch in split_batches(lengths, 25)]
    assert [length for batch in batches for length in batch] == lengths
    assert all(len(batch) == 1 or len(batch) * max(batch) <= 25 for batch in batches)


def test_a_cache_too_small_for_the_frames_changes_no_answer(model, network, processor):
    forgetful = LocalModel("tiny", network, processor, cache_bytes=0)
    request = request_for(1, 2)
    assert answers_to(forgetful, request)[0].text == answers_to(model, request)[0].text
    assert forgetful.cache.held_bytes == 0


def test_the_cache_drops_the_least_recently_used():
    cache = FeatureCache(max_bytes=10)
    for key in "abb":
        cache.add(key, b"1234")
    cache.find("a")
    cache.add("c", b"1234")
    assert (list(cache.find("abc")), cache.held_bytes) == (["a", "c"], 8)
