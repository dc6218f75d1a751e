"""The endpoints for programs."""

import re
import shutil
import time

import httpx
import pytest
from gradio.context import LocalContext
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

import framesift
from framesift.ui.resources import storage
from harness.visiting import Tab
from tests.support.barcode import AWKWARD
from tests.support.paths import ROOT

CLIP = AWKWARD / "h264_bframes.mp4"
MANUAL = ROOT / "docs" / "page.md"


@pytest.fixture
def client(servers, runtime):
    client = Client(servers["scripted"], verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_the_manuals_example_runs_and_leaves_no_copy(servers, runtime, tmp_path, monkeypatch):
    shutil.copy(CLIP, tmp_path / "clip.mp4")
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    exec(code.replace("http://127.0.0.1:7860", servers["scripted"]), names := {})
    names["client"].close()
    assert names["picks"] == framesift.select("clip.mp4", k=8).to_dict()
    expected = {"answer": runtime.reply, "model": "scripted", "times": names["picks"]["times"]}
    assert expected.items() <= names["reply"].items()
    assert all(path.is_relative_to(storage.uploads()) for path in storage.root().rglob("clip.mp4"))


def test_there_are_two_endpoints(client):
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/select", "/ask"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"video": handle_file(AWKWARD / "bad_text.mp4")}, r"bad_text\.mp4: not a video"),
        ({"k": 0}, "k must be"),
        ({"k": 4, "max_k": 8}, "give k or max_k, not both"),
        ({"max_k": 257}, "limit of 256"),
        ({"sampler": "bolt"}, "bolt needs a query"),
        ({"sampler": "uniform", "query": "a cat"}, "uniform takes no query"),
    ],
)
def test_a_bad_call_says_why(client, changes, cause):
    with pytest.raises(AppError, match=cause):
        client.predict(**{"video": handle_file(CLIP), **changes}, api_name="/select")


def test_both_endpoints_take_max_k(client):
    expected = framesift.select(CLIP, max_k=20)
    assert client.predict(handle_file(CLIP), max_k=20, api_name="/select") == expected.to_dict()
    reply = client.predict(handle_file(CLIP), "What?", max_k=20, api_name="/ask")
    assert reply["indices"] == expected.indices


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_ask_says_whether_the_answer_was_cut_off(client, runtime, is_cut_off):
    runtime.is_cut_off = is_cut_off
    assert client.predict(handle_file(CLIP), "What?", api_name="/ask")["truncated"] is is_cut_off


def test_a_refused_request_is_an_error_and_not_an_answer(client, runtime):
    runtime.refusal = "Too many frames."
    with pytest.raises(AppError, match=runtime.refusal):
        client.predict(handle_file(CLIP), "What?", api_name="/ask")


def test_the_question_is_the_query_of_bolt_but_not_of_sift(client, runtime):
    for sampler in "sift", "bolt":
        client.predict(handle_file(CLIP), f"{sampler}?", sampler, 2, api_name="/ask")
    assert runtime.queries == ["bolt?"]


def test_a_call_ends_when_it_is_cancelled_and_holds_up_no_other(client, runtime):
    runtime.is_slow = True
    call = client.submit(handle_file(CLIP), "What?", api_name="/ask")
    while not runtime.batches:
        time.sleep(0.05)
    assert len(client.predict(handle_file(CLIP), k=3, api_name="/select")["times"]) == 3
    call.cancel()
    assert runtime.answer_closed.wait(120)


def test_a_call_ends_when_its_caller_goes(servers, runtime):
    runtime.is_slow = True
    with Tab(servers["scripted"]) as tab:
        video = {"path": tab.upload(CLIP), "meta": {"_type": "gradio.FileData"}}
    url = f"{servers['scripted']}gradio_api/call/ask"
    call = httpx.post(url, json={"data": [video, "What?", "sift", 2, ""]}, timeout=None).json()
    with httpx.stream("GET", f"{url}/{call['event_id']}", timeout=None):
        while not runtime.batches:
            time.sleep(0.05)
    assert runtime.answer_closed.wait(120)


def test_jobs_know_whose_request_started_them(servers, client, runtime, monkeypatch):
    """ZeroGPU charges the visitor whose request is in the context."""
    tokens = []

    def model(name):
        tokens.append(LocalContext.request.get().headers["x-ip-token"])
        return runtime

    monkeypatch.setattr(runtime, "model", model)
    client.predict(handle_file(CLIP), "What?", api_name="/ask", headers={"x-ip-token": "caller"})
    with Tab(servers["scripted"]) as tab:
        tab.open_video(CLIP).http.headers["x-ip-token"] = "visitor"
        tab.act("ask", question="What?").settle()
    assert tokens == ["caller", "visitor"]
