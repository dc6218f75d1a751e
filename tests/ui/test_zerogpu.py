"""The page as a ZeroGPU Space. space.py says how much of that is real."""

import base64
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest
import torch
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

import framesift
from framesift.backbones import NETWORKS, input_size
from framesift.backbones.catalog import weights_setting
from framesift.ui.runtime.zerogpu import BATCH_BYTES, declared_seconds
from framesift.vlm import MAX_NEW_TOKENS
from framesift.vlm.door import Job
from harness.browsing import PATIENCE_MS, open_example, press, row, upload
from harness.tiny_models import save_tiny_model
from tests.support.barcode import AWKWARD
from tests.support.paths import ROOT
from tests.ui.space import Scheduler, settings

CLIP = AWKWARD / "vp9.webm"
ANONYMOUS_SECONDS = 80  # a day's quota is 120, and `spaces` adds half to what is declared


def token(visitor):
    claims = base64.urlsafe_b64encode(f'{{"user": "{visitor}"}}'.encode()).decode()
    return {"X-IP-Token": f"header.{claims}.signature"}


@pytest.fixture(scope="module")
def running_space(tmp_path_factory):
    """Only the model and ResNet-18 can be loaded."""
    if sys.platform != "linux" or not torch.version.cuda:
        pytest.skip("`spaces` needs Linux and a CUDA build of torch, though no GPU")
    with Scheduler() as space:
        threading.Thread(target=space.serve_forever).start()
        space.folder = tmp_path_factory.mktemp("space")
        environment = os.environ | settings(space, space.folder)
        environment["FRAMESIFT_MODELS"] = f"{save_tiny_model(space.folder / 'tiny')},./absent"
        environment["FRAMESIFT_MAX_PIXELS"] = "4096"
        for name in NETWORKS.keys() - {"resnet18"}:
            environment[weights_setting(name)] = str(space.folder)
        with (space.folder / "log").open("w") as log:
            app = subprocess.Popen(
                [sys.executable, "-m", "tests.ui.space"],
                cwd=ROOT,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        try:
            space.page = next((line.split()[-1] for line in app.stdout if "local URL" in line), "")
            assert space.page, (space.folder / "log").read_text()
            threading.Thread(target=app.stdout.read).start()
            yield space
        finally:
            os.killpg(app.pid, signal.SIGKILL)  # with its workers
            space.shutdown()


@pytest.fixture
def space(running_space):
    running_space.reset()
    return running_space


@pytest.fixture
def page(browser, space):
    with browser.new_context(extra_http_headers=token("browser")) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(space.page)
        page.select_option("#backbone", "resnet18")
        yield page


@contextmanager
def gpu_being(space, state):
    (space.folder / state).touch()
    try:
        yield
    finally:
        (space.folder / state).unlink()


def call(space, endpoint, **arguments):
    with closing(Client(space.page, token=False, headers=token("program"))) as client:
        return client.predict(video=handle_file(CLIP), k=2, api_name=endpoint, **arguments)


def charged(space):
    return [{"X-IP-Token": each.get("token")} for each in space.calls]


def test_one_call_embeds_and_one_answers_every_row_at_the_visitors_cost(page, space):
    space.verdict = "succeeded"  # after a wait, by when the action's event has long ended
    upload(page, CLIP)
    assert space.calls == []
    press(page, "Run it")
    expect(row(page, "infoshot").locator(".frames .picture > img")).to_have_count(6)
    assert charged(space) == [token("browser")]
    workers = list(space.workers)

    press(page, "Describe")
    expect(page.locator("[data-finished=true]")).to_have_count(3)
    assert charged(space) == [token("browser")] * 2
    assert space.workers == workers, "the worker that embedded should also answer"
    embedding, answering = (int(each["durationSeconds"]) for each in space.calls)
    assert 0 < embedding < answering


def test_stop_gives_the_gpu_back(page, space):
    page.select_option("#backbone", "hsv")
    upload(page, CLIP)
    with gpu_being(space, "slow"):  # a whole answer would take half an hour
        press(page, "Describe")
        assert space.called.wait(120)
        expect(page.get_by_text("The model is reading frames").first).to_be_visible()
        assert not space.released.is_set()
        press(page, "Stop")
        assert space.released.wait(120)


def test_without_quota_the_page_says_so_and_samplers_without_a_network_go_on(page, space):
    space.verdict = "no quota"
    open_example(page, "meadow")
    press(page, "Run it")
    expect(row(page, "infoshot").get_by_role("alert")).to_contain_text("vs. 3s left")
    expect(page.locator(".frames .picture > img")).to_have_count(12)
    assert len(space.calls) == 1
    press(page, "Ask")
    expect(page.get_by_text("You have exceeded your ZeroGPU quota")).to_have_count(2)


def test_a_program_gets_an_answer_at_its_own_cost(space):
    assert call(space, "/select")["indices"] == framesift.select(CLIP, k=2).indices
    assert space.calls == []
    reply = call(space, "/ask", question="What happens?")
    assert reply["answer"] and reply["device"] == "cuda:0"
    assert charged(space) == [token("program")]


def test_a_queue_timeout_reads_as_plain_text(space):
    space.verdict = "failed"
    with pytest.raises(AppError, match=r"No GPU .* Create a free account \(https:\S+\) to get"):
        call(space, "/ask", question="What happens?")


def test_a_failure_in_the_worker_keeps_its_words(page, space):
    with gpu_being(space, "full"):
        upload(page, CLIP)
        press(page, "Run it")
        expect(row(page, "infoshot").get_by_role("alert")).to_contain_text("ran out of memory")
        with pytest.raises(AppError, match="ran out of memory"):
            call(space, "/ask", question="What happens?")


def test_a_network_that_did_not_load_says_why_and_spends_nothing(space):
    with pytest.raises(AppError, match=r"could not be loaded.*FRAMESIFT_TRANSNET_WEIGHTS"):
        call(space, "/select", sampler="transnet")
    assert space.calls == []


@pytest.mark.parametrize("name", NETWORKS)
def test_the_largest_batch_fits_an_anonymous_quota(name):
    width, height = input_size(name)
    frames = np.broadcast_to(np.uint8(0), (BATCH_BYTES // (width * height * 3), height, width, 3))
    assert declared_seconds(name, frames[:1]) < declared_seconds(name, frames) < ANONYMOUS_SECONDS


def test_an_answers_duration_grows_with_its_job_and_fits_an_anonymous_quota():
    def seconds(rows=8, new_frames=64, tokens=MAX_NEW_TOKENS):
        inputs = {"input_ids": np.zeros((rows, 16 * 300))}
        return declared_seconds("", Job(inputs, [], {}, dict.fromkeys(range(new_frames)), tokens))

    assert max(seconds(rows=1), seconds(new_frames=0), seconds(tokens=8)) < seconds()
    assert seconds() < ANONYMOUS_SECONDS
