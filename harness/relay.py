"""A network between a browser and the app, which a test can slow down or cut."""

import socket
import threading
import time
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

CHUNK_BYTES = 2**16


class Relay(ThreadingTCPServer):
    """Passes what comes to `url` on to the app. Use it as a context manager.

    Attributes:
        delay_seconds: How long each chunk from the browser is held up.
    """

    daemon_threads = True

    def __init__(self, app_url):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        self.app_address = "127.0.0.1", urlsplit(app_url).port
        self.delay_seconds = 0
        self.is_up = True
        self.browser_ends = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.cut()
        self.server_close()

    def cut(self):
        """Break every connection, and each new one until `mend`."""
        self.is_up = False
        while self.browser_ends:
            _hang_up(self.browser_ends.pop())

    def mend(self):
        self.is_up = True


class _Connection(BaseRequestHandler):
    def handle(self):
        relay, browser = self.server, self.request
        relay.browser_ends.append(browser)
        if not relay.is_up:
            return
        with socket.create_connection(relay.app_address) as app:
            threading.Thread(target=_copy, args=(app, browser, lambda: 0), daemon=True).start()
            _copy(browser, app, lambda: relay.delay_seconds)


def _copy(source, target, delay_seconds):
    with suppress(OSError):
        while chunk := source.recv(CHUNK_BYTES):
            time.sleep(delay_seconds())
            target.sendall(chunk)
    _hang_up(target)


def _hang_up(end):
    with suppress(OSError):  # it is closed already
        end.shutdown(socket.SHUT_RDWR)
