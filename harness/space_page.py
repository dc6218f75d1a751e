"""A stand-in for a Space's page on the Hub: a header, then the app in a frame from another site.

The frame has no scroll bar, and takes whatever height the app asks for. To try it by hand:

    python -m harness.space_page http://127.0.0.1:7860
"""

import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGE = Path(__file__).with_suffix(".html")


@contextmanager
def space_page(app_url):
    """Serve a page that frames the app, and give its address."""
    html = PAGE.read_text(encoding="utf-8").replace("APP_URL", app_url).encode()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            # To a browser, localhost and 127.0.0.1 are different sites.
            yield f"http://localhost:{server.server_port}/"
        finally:
            server.shutdown()


def app_frame(page):
    """Return the app's frame in a Playwright page. It takes the same calls as a page."""
    return page.wait_for_selector("iframe").content_frame()


if __name__ == "__main__":
    with space_page(sys.argv[1]) as url:
        print(url, flush=True)
        threading.Event().wait()
