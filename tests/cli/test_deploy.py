"""`framesift deploy` with the real Hub client, against a Hub of our own on loopback."""

import base64
import json
import subprocess
import threading
from argparse import Namespace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from huggingface_hub import constants
from packaging.requirements import Requirement

from framesift.backbones import NETWORKS
from framesift.cli import deploying, main
from framesift.errors import InputError
from framesift.vlm.catalog import GPU_MODELS
from tests.support.paths import ROOT

OWN_FILES = {"app.py": b"app", "framesift/a.py": b"a", "assets/examples/a.mp4": b"\0\xff"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        entry = {"type": "file", "size": 1, "oid": "0"}
        self.reply([entry | {"path": path} for path in self.server.files])

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        url = f"{hub.url}/spaces/me/demo"
        if self.path == "/api/repos/create":
            status, hub.settings = 409 if hub.settings else 200, hub.settings or json.loads(body)
            self.reply({"url": url}, status)
        elif self.path == "/api/spaces/me/demo/preupload/main":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            self.reply({"files": [file | mode for file in json.loads(body)["files"]]})
        elif self.path == "/api/spaces/me/demo/commit/main":
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    hub.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del hub.files[line["value"]["path"]]
            self.reply({"commitUrl": f"{url}/commit/0", "commitOid": "0"})

    def reply(self, content, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.settings, server.files = None, {".gitattributes": b"the Hub's"}
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        # Or the client asks this Hub about other things, and keeps the reply in the user's cache.
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.setattr(deploying, "CLONE", tmp_path)
    strays = ".env", ".venv/lib.py", "framesift/notes.txt", "assets/examples/private.mp4"
    for name, content in (OWN_FILES | dict.fromkeys([*strays, "tests/a.py"], b"no")).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    git(tmp_path, "init")
    git(tmp_path, "add", *OWN_FILES, "tests")
    return tmp_path


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def test_a_space_gets_the_tracked_files_and_an_update_removes_outdated_ones(hub, clone, capsys):
    assert main(["deploy", "me/demo", "--private"]) == 0
    assert "framesift check me/demo" in capsys.readouterr().out
    wanted = {"sdk": "gradio", "hardware": "zero-a10g", "visibility": "private"}
    assert hub.settings.items() >= wanted.items()
    assert hub.files == OWN_FILES | {".gitattributes": b"the Hub's"}

    git(clone, "mv", "framesift/a.py", "framesift/b.py")
    assert main(["deploy", "me/demo"]) == 0
    assert hub.files.keys() == {".gitattributes", "framesift/b.py", *OWN_FILES} - {"framesift/a.py"}


def test_outside_a_clone_nothing_is_created(hub, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(deploying, "CLONE", tmp_path)
    assert main(["deploy", "me/demo"]) == 1
    assert "needs a git clone" in capsys.readouterr().err and hub.settings is None


def test_the_front_matter_agrees_with_the_code():
    space = yaml.safe_load((ROOT / "README.md").read_text().split("---\n")[1])
    [gradio] = (
        Requirement(line)
        for line in (ROOT / "requirements-page.txt").read_text().splitlines()
        if line.startswith("gradio")
    )
    assert space["sdk_version"] in gradio.specifier
    assert space["app_file"] in deploying.SPACE_PATHS
    assert len(space["short_description"]) <= 60  # or the Hub refuses the upload
    loaded = {next(iter(GPU_MODELS)), *(network.model for network in NETWORKS.values())}
    preloaded = dict(entry.partition(" ")[::2] for entry in space["preload_from_hub"])
    assert preloaded.keys() == loaded
    tokenizer = {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"}
    assert tokenizer <= set(preloaded[NETWORKS["siglip"].model].split(","))


def test_a_bad_name_is_the_users_mistake(hub, clone):
    with pytest.raises(InputError, match="USER/NAME"):
        deploying.run(Namespace(space="a/b/c", private=False))
