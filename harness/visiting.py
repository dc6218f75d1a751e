"""A tab without a browser: it makes the calls of static/connection.js. The trials use it too."""

import html
import re
import secrets
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import httpx

PATIENCE_SECONDS = 900  # a limit for a loaded machine, never a measure of speed


@dataclass(frozen=True)
class ShownRow:
    id: str
    state: str
    indices: list[int]
    pictures: list[str]
    answer: str | None
    html: str


class Tab:
    def __init__(self, url, password=None, keepsake=None):
        # The server may close an idle connection just as it is reused, and only browsers retry.
        fresh = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, limits=fresh)
        if password:
            self.http.post("login", data={"username": "me", "password": password})
        config = self.http.get("config").raise_for_status().json()
        self._page = next(part["id"] for part in config["components"] if part["type"] == "html")
        self._act = next(
            event["id"] for event in config["dependencies"] if event["targets"][0][1] == "submit"
        )
        self._session, self._sent, self._open = secrets.token_hex(8), 0, ExitStack()
        self._open.callback(self.http.close)
        self._open.enter_context(self.http.stream("GET", f"gradio_api/heartbeat/{self._session}"))
        self._secret = self._call("begin", {"keepsake": keepsake})["secret"]
        self._view, self.regions = {"digests": {}}, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._open.close()

    def act(self, action, **fields):
        """Do an action, and return once the page shows that it has been done."""
        self._sent += 1
        event = {"secret": self._secret, "id": str(self._sent), "action": action, "fields": fields}
        session = {"session_hash": self._session}
        body = {"data": [], "fn_index": self._act, "event_data": event, **session}
        self.http.post("gradio_api/queue/join", json=body).raise_for_status()
        self.http.get("gradio_api/queue/data", params=session).raise_for_status()
        self.poll()
        assert str(self._sent) in self._view["actionsDone"]
        return self

    def send(self, path):
        with Path(path).open("rb") as file:
            return self.http.post("gradio_api/upload", files={"files": file})

    def upload(self, path):
        """Return the file's path on the server."""
        return self.send(path).raise_for_status().json()[0]

    def open_video(self, path):
        return self.act("open_upload", video=self.upload(path), video_name=Path(path).name)

    def poll(self):
        message = {key: self._view.get(key) for key in ("digests", "milestone")}
        self._view = self._call("poll", {"secret": self._secret, **message})
        self.regions |= self._view["regions"]

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline and self._view["busy"], self.errors or self.text
            self.poll()
        return self

    def settle(self):
        return self.wait_until(lambda: not self._view["busy"])

    @property
    def text(self):
        return _text("".join(self.regions.values()))

    @property
    def errors(self):
        everything = "".join(self.regions.values())
        return [_text(error) for error in re.findall(r'role="alert">(.*?)</p>', everything, re.S)]

    def row(self, sampler):
        start = rf'<article[^>]* data-row="(\w+)" data-name="{sampler}" data-state="(\w+)"'
        found = re.search(start + ".*?</article>", self.regions["results"], re.S)
        assert found, self.errors
        answer = re.search(r'data-finished="true">\s*<p[^>]*>(.*?)</p>', found[0], re.S)
        return ShownRow(
            *found.groups(),
            [int(index) for index in re.findall(r'<li data-index="(\d+)"', found[0])],
            re.findall(r'<span class="picture"[^>]*>\s*<img src="(.*?)"', found[0]),
            answer and _text(answer[1]),
            found[0],
        )

    def _call(self, name, data):
        body = {"component_id": self._page, "fn_name": name, "session_hash": self._session}
        response = self.http.post("gradio_api/component_server", json={**body, "data": data})
        return response.raise_for_status().json()


def _text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
