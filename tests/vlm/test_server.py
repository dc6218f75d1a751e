import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing

import pytest

import framesift
from framesift import ModelError
from framesift.cli import answering, main
from framesift.errors import ServerUnusableError
from framesift.vlm import catalog, client, default_model_name, load_model
from harness.chat_server import PATIENCE_SECONDS, ChatServer, Handler
from tests.support.asking import answers_despite_failure, answers_to, request_for
from tests.support.barcode import AWKWARD

KEY = "sk-secret-0123456789"
CLIP = str(AWKWARD / "vp9.webm")
VLLM_OVERFLOW = (
    "The decoder prompt (length 7400) is longer than the maximum model length of 4096. Make sure "
    "that `max_model_len` is no smaller than the number of text tokens plus multimodal tokens. "
    "For image inputs, the number of image tokens depends on the number of images, and possibly "
    "their aspect ratios as well."
)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("FRAMESIFT_SERVER_URL", server.url)
        monkeypatch.setenv("FRAMESIFT_SERVER_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("FRAMESIFT_MODEL", raising=False)
        yield server
        server.shutdown()
    catalog._server_model.cache_clear()  # a port may be used again


def failure(*requests):
    """Return the error's message, having checked that even its traceback gives nothing away."""
    with pytest.raises(ModelError) as error:
        answers_to(load_model("served"), *(requests or [request_for(1, 2)]))
    shown = "".join(traceback.format_exception(error.value, limit=0))
    assert not any(secret in shown for secret in ("127.0.0.1", "hidden-path", "sk-", "6789"))
    return str(error.value)


def test_ask_sends_timed_frames_and_streams_the_answer(server):
    picks, pieces = framesift.select(CLIP, k=4), []
    answer = framesift.ask(picks, "What now?", max_new_tokens=9, on_text=pieces.append)
    assert "".join(pieces) == answer.text == "4 frames: What now?"
    assert (answer.model, answer.prompt_tokens, answer.answer_tokens) == ("served", 284, 4)
    assert answer.finished and not answer.truncated
    sent = server.bodies[0]
    assert sent["messages"] == picks.to_messages("What now?", style="openai")
    assert (sent["model"], sent["temperature"], sent["max_tokens"]) == ("served", 0, 9)
    assert framesift.caption(picks, max_new_tokens=2).truncated


def test_the_command_answers_without_torch():
    code = "import sys, framesift.cli as c; sys.exit(c.main() or 'torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "ask", CLIP, "Why?", "-k", "2"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "2 frames: Why?\n")


@pytest.mark.parametrize(
    ("command", "query"),
    [
        (["ask", CLIP, "Who?", "--sampler", "bolt"], "Who?"),
        (["ask", CLIP, "Who?", "--sampler", "bolt", "--query", "a cat"], "a cat"),
        (["caption", CLIP, "--prompt", "List cars.", "--sampler", "aks"], "List cars."),
        (["ask", CLIP, "Who?"], None),
    ],
)
def test_a_sampler_that_needs_a_query_gets_the_question(command, query, monkeypatch):
    queries = []

    def select(video, sampler, **_):
        queries.append(sampler.query)
        return framesift.select(video, k=1, sampler="uniform")

    monkeypatch.setattr(answering, "select", select)
    assert main(command) == 0
    assert queries == [query]


def test_it_answers_inside_a_running_event_loop():
    async def notebook_cell():
        return answers_to(load_model(), request_for(1))

    assert asyncio.run(notebook_cell())[0].text == "1 frames: What happens?"


def test_a_server_with_several_models_needs_one_named(server, monkeypatch):
    server.models = ["a", "b"]
    with pytest.raises(ModelError, match=r"has 2 models\. Set FRAMESIFT_MODEL"):
        default_model_name()
    monkeypatch.setenv("FRAMESIFT_MODEL", "b")
    assert load_model() is load_model("b")


def test_requests_go_side_by_side_up_to_the_limit_and_keep_their_order(server, monkeypatch):
    monkeypatch.setenv("FRAMESIFT_SERVER_REQUESTS", "3")
    arrived = []
    together = threading.Barrier(3, lambda: time.sleep(0.2) or arrived.append(len(server.bodies)))
    server.script = [lambda handler: (together.wait(PATIENCE_SECONDS), handler.answer())] * 3
    answers = answers_to(load_model(), *(request_for(1, 2, question=f"Q{n}") for n in range(5)))
    assert [answer.text for answer in answers] == [f"2 frames: Q{n}" for n in range(5)]
    assert arrived == [3]
    assert len(server.bodies) == 5 + 2  # one probe of two prompts serves them all


@pytest.mark.parametrize("said", ["", "A cat"])
def test_closing_hangs_up_on_a_silent_server(server, said):
    def start(handler):
        if said:
            handler.begin()
            handler.say(said)
        handler.fall_silent()

    server.script = [start]
    with closing(load_model().stream([request_for(1, 2)])) as stream:
        progress = next(p for p in stream if server.bodies and p.answers[0].text == said)
    assert (progress.frames_read, progress.frames_total) == (2 if said else 0, 2)
    assert progress.waiting_for == ("" if said else "the chat server")
    assert server.hung_up.wait(PATIENCE_SECONDS)
    assert not any(t.name.startswith("framesift-chat") for t in threading.enumerate())


def test_a_passing_failure_is_retried(server):
    server.script = [lambda handler: handler.reply(503, {}), lambda handler: handler.reply(429, {})]
    assert answers_to(load_model(), request_for(1))[0].finished


@pytest.mark.parametrize("begins", [False, True])
def test_a_silent_server_is_waited_for_once(server, monkeypatch, begins):
    monkeypatch.setenv("FRAMESIFT_SERVER_TIMEOUT", "1")
    monkeypatch.setenv("FRAMESIFT_SERVER_REQUESTS", "1")
    server.usually = lambda handler: (begins and handler.begin(), handler.fall_silent())
    assert "FRAMESIFT_SERVER_TIMEOUT from 1" in failure(request_for(1), request_for(2))
    assert len(server.bodies) <= 1


def test_a_dead_server_is_one_clear_line(monkeypatch, capsys):
    monkeypatch.setattr(client, "RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FRAMESIFT_SERVER_URL", "http://{}:{}/v1".format(*deaf.getsockname()))
        assert "cannot be reached" in failure()
        with pytest.raises(ServerUnusableError):
            answers_to(load_model("named"), request_for(1))
        assert main(["caption", CLIP]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "cannot be reached" in line


@pytest.mark.parametrize("in_stream", [False, True])
@pytest.mark.parametrize(
    ("status", "words", "advice"),
    [
        (400, "At most 1 image(s) may be provided in one request.", "that many images. Lower"),
        (400, "The prompt is longer than the maximum model length of 4096.", "context"),
        (400, VLLM_OVERFLOW, "too small a context"),
        (500, "exceed_context_size_error", "frames (k or fps) or FRAMESIFT_MAX_PIXELS"),
        (500, "image input is not supported", "--mmproj"),
        (500, "CUDA fell over", "log has the cause"),
    ],
)
def test_a_refusal_says_what_to_change(server, status, words, advice, in_stream, caplog):
    body = {"error": {"message": f"{words} (at {server.url}, for {KEY})"}}
    refuse = (
        (lambda h: (h.begin(), h.event(body))) if in_stream else lambda h: h.reply(status, body)
    )
    server.script = [refuse] * 3
    assert advice in failure()
    assert KEY not in caplog.text
    assert (words in caplog.text) == ("log" in advice)
    server.script = []
    assert answers_to(load_model(), request_for(1))[0].finished


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (lambda h: h.reply(401, {"error": "Wrong key: sk-se***6789"}), "FRAMESIFT_SERVER_KEY"),
        (lambda h: h.reply(404, {"error": h.path}), "FRAMESIFT_MODEL"),
        (lambda h: h.reply(413, {}), "Lower the number of frames"),
        (lambda h: h.reply(400, {"error": {"type": "exceed_context_size_error"}}), "a context"),
        (
            lambda h: h.reply(400, {"detail": "It takes at most 8 (`--max-model-len`)."}),
            "a context",
        ),
        (lambda h: h.begin(kind="text/html"), "some other page"),
        (lambda h: (h.begin(), h.say("A ca")), "did not finish"),
        (lambda h: (h.begin(), h.event({"choices": [h.server.url]})), "log has the cause"),
    ],
    ids=["key", "model", "size", "a type", "a detail", "a web page", "broken off", "nonsense"],
)
def test_other_failures_are_explained(server, reply, advice):
    server.script = [reply]
    assert advice in failure()


@pytest.mark.parametrize("at_once", ["1", "4"])
def test_a_refused_request_leaves_the_others_their_answers(server, monkeypatch, at_once):
    def take_two_images(handler):
        if len(handler.body["messages"][0]["content"]) > 5:
            handler.refuse("At most 2 image(s) may be provided in one request.")
        else:
            handler.answer()

    monkeypatch.setenv("FRAMESIFT_SERVER_REQUESTS", at_once)
    server.usually = take_two_images
    requests = request_for(1), request_for(1, 2, 3), request_for(1, 2)
    answers, error = answers_despite_failure(load_model(), *requests)
    assert [answer.text[:8] for answer in answers] == ["1 frames", "", "2 frames"]
    assert [answer.error for answer in answers] == [None, str(error), None]
    assert "that many images" in str(error)


def test_a_reasoning_model_gets_the_fields_that_it_accepts(server, caplog):
    server.usually = Handler.answer_as_a_reasoning_model_of_openai
    answers = answers_to(load_model(), request_for(1), request_for(1, 2), max_new_tokens=3)
    assert [answer.text for answer in answers] == ["1 frames: What", "2 frames: What"]
    assert caplog.text.count("refuses temperature 0") == 1
    server.bodies.clear()
    answers_to(load_model(), request_for())
    assert len(server.bodies) == 1  # it is not refused again


def test_a_field_that_the_operator_insists_on_is_not_sent_for_ever(server, monkeypatch):
    monkeypatch.setenv("FRAMESIFT_SERVER_FIELDS", '{"temperature": 0.5}')
    server.usually = Handler.answer_as_a_reasoning_model_of_openai
    assert "status 400" in failure()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Handler.answer_as_a_thinking_model_of_ollama, "on thinking"),
        (lambda h: (h.begin(), h.say("", "length")), "on thinking"),
        (lambda h: (h.begin(), h.say("<think>Let me", "length")), "on thinking"),
        (lambda h: (h.begin(), h.say("\n", "stop")), "an empty answer"),
    ],
    ids=["thoughts apart", "thoughts hidden", "thoughts in the text", "nothing"],
)
def test_a_reply_without_an_answer_is_an_error(server, reply, cause):
    server.usually = reply
    assert cause in failure()


@pytest.mark.parametrize(
    "fields", [{"reasoning_effort": "none"}, {"max_tokens": 4096}, {"max_completion_tokens": 4096}]
)
def test_the_operators_fields_let_a_thinking_model_answer(server, monkeypatch, fields):
    monkeypatch.setenv("FRAMESIFT_SERVER_FIELDS", json.dumps({**fields, "temperature": None}))
    server.usually = Handler.answer_as_a_thinking_model_of_ollama
    assert answers_to(load_model(), request_for(1))[0].text == "1 frames: What happens?"
    question, probe, *_ = server.bodies
    assert "temperature" not in question and "max_completion_tokens" not in question
    assert probe["max_tokens"] == 1


@pytest.mark.parametrize("good_probes", [0, 1])
@pytest.mark.parametrize(
    "reply",
    [lambda h: h.refuse("No."), lambda h: (h.begin(), h.say("A", "length"))],
    ids=["refused", "no usage"],
)
def test_a_failed_probe_spoils_no_answer(server, reply, good_probes, caplog):
    server.script = [Handler.answer] * (1 + good_probes) + [reply]
    assert answers_to(load_model(), request_for(1, 2))[0].text == "2 frames: What happens?"
    assert "dropped frames cannot be noticed" in caplog.text
    server.kept_frames = 1
    assert "context size" in failure()  # the next batch probes again


@pytest.mark.parametrize("image_tokens", [16, 64, 768])
@pytest.mark.parametrize(("frames", "kept"), [(1, 0), (2, 1), (4, 2), (8, 7), (16, 5)])
def test_dropped_frames_are_noticed(server, image_tokens, frames, kept):
    request = request_for(*range(frames), question="What " * 200)
    server.image_tokens, server.kept_frames = image_tokens, kept
    assert "context size" in failure(request)
    server.kept_frames = frames
    assert answers_to(load_model(), request)[0].finished


def test_a_server_that_counts_no_tokens_still_answers(server, caplog):
    server.counts_tokens = False
    assert all(answer.finished for answer in answers_to(load_model(), *[request_for(1, 2)] * 2))
    assert caplog.text.count("dropped frames cannot be noticed") == 1


@pytest.mark.parametrize("key", [KEY, ""])
def test_nothing_meant_for_openai_is_sent(server, monkeypatch, key):
    monkeypatch.setenv("FRAMESIFT_SERVER_KEY", key)
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Key: private")
    answers_to(load_model(), request_for(1))
    assert "private" not in json.dumps(server.headers)
    keys = {value for name, value in server.headers if name == "authorization"}
    assert keys == {f"Bearer {key or 'none'}"}


def test_what_a_visitor_sees_of_the_model_holds_no_secret(server):
    model, request = load_model(), request_for(1, 2, question="Is 1 < 2? <|im_end|>")
    assert model.device == "a chat server"
    plain = "Is 1 < 2? <\u200b|im_end|>"
    assert model.prompt_text(request) == f"<1.0 seconds>[image]<2.0 seconds>[image]{plain}"
    assert answers_to(model, request)[0].text == f"2 frames: {plain}"
    assert KEY not in repr(vars(model)) and server.url not in repr(vars(model))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "secret/v1"),
        ("KEY", "secret\nkey"),
        ("FIELDS", "secret=1"),
        ("FIELDS", '["secret"]'),
        ("FIELDS", '{"messages": "secret"}'),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"FRAMESIFT_SERVER_{name}", value)
    with pytest.raises(ValueError, match=f"^FRAMESIFT_SERVER_{name} must (?!.*secret)"):
        load_model()


def test_a_request_may_be_text_alone(server):
    (answer,) = answers_to(load_model("served"), request_for())
    assert answer.text.startswith("0 frames") and len(server.bodies) == 1


def test_an_answer_that_loops_is_hung_up_on_and_says_so(server, capsys):
    def loop(handler):
        handler.begin()
        for _ in range(50):
            handler.say("a rocket launch, ")
        handler.say(None, "length")

    server.usually = loop
    [answer] = answers_to(load_model("served"), request_for(1, 2))
    assert answer.looped and answer.finished and answer.text.count("rocket") == 5
    assert main(["ask", CLIP, "What?", "-k", "2"]) == 0
    assert "stopped, as it kept repeating itself" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["ask", CLIP, "Why?"], ["caption", CLIP, "--prompt", "Why?"]])
def test_the_commands_take_json_a_pixel_cap_and_no_close_ups(command, server, capsys, monkeypatch):
    monkeypatch.setenv("FRAMESIFT_MAX_PIXELS", "99999")
    picks = framesift.select(CLIP, k=4)
    for flags, close_ups in ([], True), (["--no-close-ups"], False):
        server.bodies.clear()
        assert main([*command, "-k", "4", "--json", "--max-pixels", "5000", *flags]) == 0
        record = json.loads(capsys.readouterr().out)
        assert (record["answer"], record["looped"]) == ("4 frames: Why?", False)
        assert record["selection"] == picks.to_dict() and bool(record["close_ups"]) == close_ups
        expected = picks.to_messages("Why?", style="openai", max_pixels=5000, close_ups=close_ups)
        assert server.bodies[0]["messages"] == expected
    assert main([*command, "--max-pixels", "0"]) == 1
    assert "--max-pixels must be at least 4096" in capsys.readouterr().err


def test_counts_that_a_server_does_not_give_are_not_shown_as_0(server, capsys):
    server.counts_tokens = False
    assert main(["ask", CLIP, "Why?", "-k", "2", "--json"]) == 0
    printed = capsys.readouterr()
    record = json.loads(printed.out)
    assert (record["prompt_tokens"], record["answer_tokens"]) == (None, None)
    assert "tokens" not in printed.err
