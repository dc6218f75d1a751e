"""Fetching and loading networks, against a stand-in for the Hub, and the choice of device."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub import constants
from transformers import PreTrainedModel

from framesift import ModelError, devices, hub
from framesift.backbones import embed, networks
from framesift.backbones.encoder import Encoder
from framesift.backbones.transnet import TransNetV2
from framesift.loading import LoadedOnce
from framesift.progress import reporting_to
from framesift.vlm import checkpoint
from framesift.vlm.local import LocalModel
from harness.tiny_models import save_tiny_model
from tests.support.asking import answers_to, request_for

PATIENCE_SECONDS = 120  # a limit for a loaded machine, never a measure of speed
COMMIT = "a" * 40
SHARDED = {
    "config.json": b"{}",
    "tokenizer.json": b"{ }",
    "processor_config.json": b"{  }",
    "model.safetensors.index.json": json.dumps({"weight_map": {"a": "1.st", "b": "2.st"}}).encode(),
    "1.st": b"one",
    "2.st": b"two",
    "pytorch_model.bin": b"the same again",
    "onnx/config.json": b"for another runtime",
}


class StopError(Exception):
    pass


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.files` as any repository, and never answers a path with `server.hangs_on`."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        if server.hangs_on and server.hangs_on in self.path:
            server.is_hanging.set()
            server.released.wait(PATIENCE_SECONDS)
        if self.path.startswith("/api/"):
            listing = [{"rfilename": name} for name in server.files]
            body = json.dumps({"id": "any", "sha": COMMIT, "siblings": listing}).encode()
        else:
            body = server.files[self.path.rpartition("/")[2]]
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()


@pytest.fixture
def stand_in(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files, server.paths, server.hangs_on = dict(SHARDED), [], None
        server.is_hanging, server.released = threading.Event(), threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        server.install = lambda: (
            monkeypatch.setenv("NO_PROXY", "127.0.0.1"),
            monkeypatch.setattr(constants, "ENDPOINT", url),
            monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template),
            monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", url),
            huggingface_hub.close_session(),
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.released.set()
        for thread in threading.enumerate():
            if thread.name == "framesift-call":
                thread.join()
        server.shutdown()
    huggingface_hub.close_session()


@pytest.fixture
def empty_hub(stand_in, tmp_path, monkeypatch):
    """The stand-in, with nothing in this machine's cache."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    stand_in.install()
    return stand_in


def test_only_what_is_needed_is_downloaded_and_only_once(empty_hub):
    folder = hub.fetch("some/model", hub.TRANSFORMERS)
    unwanted = {"pytorch_model.bin", "onnx/config.json"}
    assert {file.name for file in folder.iterdir()} == SHARDED.keys() - unwanted
    empty_hub.paths.clear()
    assert hub.fetch("some/model", hub.TRANSFORMERS) == folder and not empty_hub.paths


@pytest.mark.parametrize("lost", ["2.st", "tokenizer.json"])
def test_a_download_that_was_cut_short_is_finished(empty_hub, lost):
    (hub.fetch("some/model", hub.TRANSFORMERS) / lost).unlink()
    assert (hub.fetch("some/model", hub.TRANSFORMERS) / lost).read_bytes() == SHARDED[lost]


def test_a_model_of_the_wrong_kind_is_refused_before_its_weights_are_downloaded(empty_hub):
    del empty_hub.files["processor_config.json"]
    with pytest.raises(ModelError, match=r"has no preprocessor_config\.json"):
        checkpoint.load_checkpoint("some/model")
    assert not any("resolve" in path for path in empty_hub.paths)


@pytest.mark.parametrize("name", ["resnet18", "siglip", "longclip", "transnet", "ViT-B-32", "vlm"])
def test_a_silent_hub_is_reported_after_one_time_out(empty_hub, monkeypatch, name):
    loaders = {"vlm": checkpoint.load_checkpoint, "transnet": networks._load_transnet}
    load = loaders.get(name, networks._load_encoder)
    monkeypatch.setattr(hub, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.delenv(f"FRAMESIFT_{name.upper()}_WEIGHTS", raising=False)
    empty_hub.hangs_on = "/api/models"
    with pytest.raises(ModelError, match="connection to the Hugging Face Hub failed"):
        load("some/model" if name == "vlm" else name)
    assert len([path for path in empty_hub.paths if "/models/" in path]) <= 1


@pytest.mark.parametrize("name", ["resnet18", "siglip", "ViT-B-16-SigLIP"])
def test_a_backbone_on_disk_loads_without_the_hub(stand_in, name):
    frames = np.random.default_rng(0).integers(0, 256, (1, 224, 224, 3), np.uint8)
    listed = "resnet18" if name == "resnet18" else "siglip"
    expected = embed(listed, frames)
    stand_in.install()
    network = networks._load_encoder(name)
    assert np.array_equal(network.embed_frames(frames), expected)
    if listed == "siglip":
        assert np.array_equal(network.embed_texts(["A cat!"]), embed(listed, ["A cat!"]))
    assert not stand_in.paths


def test_a_language_model_on_disk_loads_without_the_hub(empty_hub, tmp_path):
    (tmp_path / "model").mkdir()
    files = save_tiny_model(tmp_path / "model").iterdir()
    empty_hub.files = {file.name: file.read_bytes() for file in files}
    checkpoint.load_checkpoint("some/model")
    empty_hub.paths.clear()
    model = LocalModel("some/model", *checkpoint.load_checkpoint("some/model"))
    assert answers_to(model, request_for(1))[0].finished and not empty_hub.paths


def test_a_download_holds_up_no_other_backbone_and_can_be_stopped(stand_in):
    frames = np.zeros((1, 128, 128, 3), np.uint8)
    embed("resnet18", frames)
    stand_in.install()
    stop = threading.Event()

    def listen(*_):
        if stop.is_set():
            raise StopError

    def download():
        with reporting_to(listen):
            networks.get_encoder("some/backbone")

    with ThreadPoolExecutor(1) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub, "_download", lambda *_: hang(stand_in))
        downloading = pool.submit(download)
        assert stand_in.is_hanging.wait(PATIENCE_SECONDS)
        assert len(embed("resnet18", frames)) == 1  # one that is loaded
        assert networks._load_encoder("resnet18")  # and one that is on disk
        assert not downloading.done()
        stop.set()
        assert isinstance(downloading.exception(PATIENCE_SECONDS), StopError)


def hang(stand_in):
    stand_in.is_hanging.set()
    stand_in.released.wait(PATIENCE_SECONDS)


@pytest.mark.parametrize("fails", [False, True])
def test_those_who_wait_for_a_load_share_its_outcome(fails):
    loads, waiting = [], set()
    all_wait = threading.Event()

    def load(name):
        loads.append(name)
        all_wait.wait(PATIENCE_SECONDS)
        if fails and len(loads) == 1:
            raise ModelError("no")
        return name.upper()

    def listen(*_):
        waiting.add(threading.get_ident())
        if len(waiting) == 2:
            all_wait.set()

    def get():
        with reporting_to(listen):
            return loaded.get("a")

    loaded = LoadedOnce(load)
    with ThreadPoolExecutor(3) as pool:
        outcomes = [pool.submit(get) for _ in range(3)]
    assert [bool(outcome.exception()) for outcome in outcomes] == [fails] * 3
    assert loads == ["a"] and loaded.get("a") == "A"


def test_no_kernels_are_fetched_for_a_device_map(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(
        PreTrainedModel, "set_use_kernels", lambda _, use, *a, **k: asked.append(use)
    )
    checkpoint.load_checkpoint(str(save_tiny_model(tmp_path)), device_map="auto")
    assert asked == [False]


@pytest.mark.parametrize("user", ["encoder", "transnet", "language model"])
def test_networks_wait_their_turn_on_a_device_for_one_thread(tmp_path, monkeypatch, user):
    monkeypatch.setattr(checkpoint, "find_device", lambda: torch.device("cpu"))
    frames = np.zeros((4, 27, 48, 3), np.uint8)
    if user == "encoder":
        network = torch.nn.Sequential(torch.nn.Conv2d(3, 1, 1), torch.nn.Flatten())
        encoder = Encoder("any", network, (48, 27), (0, 0, 0), (1, 1, 1))
        use = partial(encoder.embed_frames, frames)
    elif user == "transnet":
        network = TransNetV2().eval()
        use = partial(network.score_frames, frames)
    else:
        network, processor = checkpoint.load_checkpoint(str(save_tiny_model(tmp_path)))
        use = partial(answers_to, LocalModel("tiny", network, processor), request_for(1))

    held = []
    network.register_forward_pre_hook(lambda *_: held.append(devices._one_thread.locked()))
    use()
    assert set(held) == {False}
    held.clear()
    monkeypatch.setattr(devices, "ONE_THREAD_DEVICES", {"cpu"})
    use()
    assert set(held) == {True}


@pytest.mark.parametrize(("macos", "dtype"), [(13, torch.float16), (14, torch.bfloat16)])
def test_a_language_model_on_apples_gpu_runs_in_bfloat16_where_it_can(monkeypatch, macos, dtype):
    monkeypatch.setattr(torch.backends.mps, "is_macos_or_newer", lambda major, _: macos >= major)
    assert devices.language_model_dtype(torch.device("mps")) == dtype


@pytest.mark.parametrize("cards", [0, 1])
def test_a_card_that_torch_cannot_use_is_reported_once(monkeypatch, caplog, cards):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    devices._warn_of_unusable_gpu.cache_clear()
    assert devices.find_device() == devices.find_device() == torch.device("cpu")
    assert caplog.text.count("driver is probably too old") == cards
