"""`framesift compare`, with a chat server for its model."""

import re
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

import framesift
from framesift.budget import Budget
from framesift.cli import comparing, main
from framesift.comparison.report import write_report
from framesift.comparison.running import compare
from framesift.selectors import VSumm, configure
from framesift.version import VERSION
from framesift.video import WHOLE_VIDEO
from framesift.vlm import catalog
from harness.chat_server import ChatServer
from tests.support.barcode import AWKWARD
from tests.support.reports import rows_of, text_of

CLIP = AWKWARD / "vp9.webm"
MARKUP = "<img src=x onerror=alert(1)> & {{ 7 }}"


@pytest.fixture
def server(monkeypatch):
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("FRAMESIFT_SERVER_URL", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("FRAMESIFT_MODEL", raising=False)
        yield server
        server.shutdown()
    catalog._server_model.cache_clear()  # a port may be used again


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new" / "report.html"


@pytest.fixture
def run(capsys, out):
    def run(*options, video=CLIP):
        arguments = "compare", video, "--out", out, *options
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def indices_in(html):
    return [int(index) for index in re.findall(r'data-index="(\d+)"', html)]


def test_the_report_has_the_librarys_picks_and_the_printed_conclusion(run, out):
    settings = "--backbone", "hsv", "--option", "alpha=0.3"
    status, printed, err = run("--sampler", "sift", "infoshot", "-k", 3, "--start", 1, *settings)
    html = out.read_text()
    assert (status, err) == (0, "")
    assert f'<p id="conclusion">{printed.strip()}</p>' in html
    samplers = "sift", configure("infoshot", backbone="hsv", alpha=0.3)
    picks = [framesift.select(CLIP, k=3, start_seconds=1, sampler=each) for each in samplers]
    assert indices_in(html) == picks[0].indices + picks[1].indices
    assert "3 frames a row, from 0:01.0 to 0:03.6" in text_of(html)
    assert f"framesift {VERSION}" in text_of(html) and "alpha 0.3" in rows_of(html)[1]


def test_names_questions_and_answers_stay_text_and_no_path_is_shown(run, out, server, tmp_path):
    video = shutil.copy(CLIP, tmp_path / f"{MARKUP}.webm")
    status, printed, _ = run("-k", 2, "--question", MARKUP, "--no-close-ups", video=video)
    html = out.read_text()
    assert status == 0 and f"Uniform: 2 frames: {MARKUP}" in printed
    assert "<img src=x" not in html and str(tmp_path) not in html
    assert text_of(html).count(MARKUP) == 4
    assert "Model served, without close-ups" in text_of(html)


def test_it_imports_neither_gradio_nor_torch(out, server):
    heavy = "'gradio' in sys.modules or 'torch' in sys.modules"
    code = f"import sys, framesift.cli as c; sys.exit(c.main() or {heavy})"
    words = "compare", CLIP, "--question", "Why?", "--max-new-tokens", "2", "--out", out
    subprocess.run([sys.executable, "-c", code, *words], check=True)
    assert text_of(out.read_text()).count("Cut off at the token limit") == 2


def test_a_model_that_cannot_be_loaded_loses_no_picks(run, out, monkeypatch, tmp_path):
    def fail(name):
        raise framesift.ModelError(f"Cannot load the model {name}.")

    monkeypatch.setattr(comparing, "load_model", fail)
    status, _, err = run("-k", 2, "--question", "Why?", "--model", tmp_path / "tuned")
    html = out.read_text()
    assert (status, err) == (1, f"framesift: Cannot load the model {tmp_path}/tuned.\n")
    assert len(indices_in(html)) == 4
    assert "The model failed. Cannot load the model tuned." in text_of(html)


def test_an_interrupted_model_loses_no_picks(run, out, monkeypatch):
    def interrupt(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(comparing, "load_model", interrupt)
    assert run("-k", 2, "--question", "Why?")[0] == 130
    assert len(indices_in(out.read_text())) == 4


def test_a_failed_sampler_and_a_refused_answer_spoil_no_other_row(run, out, server, monkeypatch):
    def fail(*_):
        raise framesift.ModelError("No weights.")

    monkeypatch.setattr(VSumm, "choose", fail)
    monkeypatch.setenv("FRAMESIFT_SERVER_REQUESTS", "1")
    server.script = [lambda handler: handler.refuse("Too many pictures.")]
    samplers = "vsumm", "sift", "uniform"
    status, printed, err = run("--sampler", *samplers, "-k", 2, "--question", "Why?")
    failed, refused, answered = rows_of(out.read_text())
    assert status == 1 and "No result from VSUMM." in printed
    assert "vsumm: No weights." in err and "sift: The chat server failed" in err
    assert "It failed. No weights." in failed and "No answer." in refused
    assert "2 frames: Why?" in answered


def test_it_replaces_a_report_and_no_other_file(run, out):
    assert run("-k", 2)[0] == run("-k", 3)[0] == 0
    assert len(indices_in(out.read_text())) == 6
    out.write_text("<p>Mine")
    status, printed, err = run()
    assert (status, printed, out.read_text()) == (1, "", "<p>Mine")
    assert "is not a report" in err and list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--sampler", "sift", "nope"], "sampler must be one of"),
        (["--sampler", "bolt"], "bolt needs a query"),
        (["--option", "alpha=0.3"], "none of these samplers takes alpha=0.3"),
        (["--backbone", "hsv"], "none of these samplers takes backbone='hsv'"),
        (["--question", " "], "question must not be empty"),
        (["--model", "m"], "--model needs a --question"),
        (["--start", "9"], "the video ends at"),
        (["--out", CLIP], "is not a report"),
        (["--out", CLIP / "report.html"], "cannot write in"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, out, options, error):
    status, printed, err = run(*options)
    assert (status, printed, err.count("\n"), out.exists()) == (1, "", 1, False)
    assert error in err


def test_a_report_of_very_many_frames_is_small_and_says_what_it_leaves_out(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (60, 45, 80, 3), np.uint8)
    frames = list(noise.repeat(4, axis=1).repeat(4, axis=2)) * 20
    video = framesift.Video(frames, times=np.arange(1200) / 25)
    comparison = compare(video, [configure("uniform")] * 2, Budget(1000), WHOLE_VIDEO)
    write_report(comparison, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert len(html) < 15e6  # of noise, which is several times what footage takes
    assert "500 of its 1000 frames are shown" in rows_of(html)[1]
