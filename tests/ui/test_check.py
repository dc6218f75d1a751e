"""`framesift check`, against pages on loopback."""

import socket
from functools import partial

import httpx
import pytest

from framesift.cli import main
from framesift.ui import Runtime, launch
from framesift.ui.resources.bundled import EXAMPLES
from harness.visiting import Tab


@pytest.fixture
def check(capsys):
    return lambda *address: (main(["check", *address]), *capsys.readouterr())


def test_with_no_address_it_asks_a_page_of_its_own_about_the_first_example(
    check, runtime, monkeypatch
):
    monkeypatch.setattr("framesift.ui.server.app.default_runtime", lambda: runtime)
    runtime.reply = "A Cat."
    status, out, _ = check()
    assert status == 0
    assert out.startswith(f"Model:  scripted\nDevice: {runtime.device}\nTime: ")
    [[request]] = runtime.batches
    first = next(iter(EXAMPLES.values()))
    assert request.question == first.question


def test_an_answer_without_the_cat_fails(check, servers, runtime):
    runtime.reply = "A rabbit, caught among cattle."
    status, out, err = check(servers["scripted"])
    assert status == 1 and runtime.reply in out and "does not name the hidden cat" in err


def test_it_gives_the_password_but_not_the_hub_token(check, runtime, monkeypatch):
    monkeypatch.setenv("FRAMESIFT_PASSWORD", "sesame")
    monkeypatch.setenv("HF_TOKEN", "made-up")
    runtime.reply, sent, send = "A cat.", [], httpx.Client.send

    def note(client, request, **options):
        sent.extend(request.headers.values())
        return send(client, request, **options)

    page = launch(runtime=runtime, block=False)
    monkeypatch.setattr(httpx.Client, "send", note)
    try:
        assert check(page.local_url)[0] == 0
        assert sent and not any("made-up" in header for header in sent)
        monkeypatch.setenv("FRAMESIFT_PASSWORD", "barley")
        assert "Could not login" in check(page.local_url)[2]
    finally:
        page.close()


def test_it_reports_the_address_to_no_telemetry(check, servers, runtime, monkeypatch):
    runtime.reply, sent = "A cat.", []
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "True")
    monkeypatch.setattr("gradio_client.client.send_telemetry", lambda **data: sent.append(data))
    assert check(servers["scripted"])[0] == 0
    assert sent == []


def test_a_bad_address_is_one_clear_line(check):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        assert check(address)[2].startswith("framesift: address must be USER/NAME or")
        assert check(f"http://{address}")[2].startswith("framesift: cannot reach http://")


def test_a_refusal_by_the_page_is_explained(check, servers):
    assert "limit of 256" in check(servers["scripted"], "-k", "257")[2]


def test_all_examples_are_asked_about_and_each_failure_is_named(check, servers, runtime):
    runtime.reply = "A cat drinks coffee with a pig."
    status, out, err = check(servers["scripted"], "--all", "-k", "2")
    asked = [request.question for [request] in runtime.batches]
    assert asked == [example.question for example in EXAMPLES.values()]
    assert status == 1 and out.count("Passed") == 4
    assert err.endswith("name the horse in launch-pad or the day of the exam in lecture\n")


def test_a_gpu_that_torch_cannot_use_is_reported_here_and_on_the_page(
    check, servers, runtime, monkeypatch
):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("framesift.ui.runtime.local.load_model", lambda _: runtime)
    monkeypatch.setattr(runtime, "model", partial(Runtime.model, runtime))
    monkeypatch.setattr(runtime, "gpu_warning", None)
    assert "driver is probably too old" in check(servers["scripted"])[2]
    with Tab(servers["scripted"]) as tab:
        tab.poll()
        assert "driver is probably too old" in tab.text
