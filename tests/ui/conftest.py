from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from framesift.ui import launch
from harness.browsing import DESKTOP, PATIENCE_MS, launch_chromium
from tests.ui.scripted import ScriptedRuntime


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setattr("gradio_client.client.send_telemetry", lambda **_: None)


@pytest.fixture(scope="package")
def scripted():
    return ScriptedRuntime()


@pytest.fixture
def runtime(scripted):
    scripted.reset()
    return scripted


@pytest.fixture(scope="package")
def servers(scripted):
    apps = {"scripted": launch(runtime=scripted, block=False), "real": launch(block=False)}
    yield {name: app.local_url for name, app in apps.items()}
    for app in apps.values():
        app.close()


@pytest.fixture(scope="package")
def browser(servers):  # the servers first, as Gradio would take over Playwright's event loop
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_page(browser, servers, runtime):
    """Open tabs. In every test, none may raise an error or contact another host."""
    context = browser.new_context(viewport=DESKTOP)
    context.set_default_timeout(PATIENCE_MS)
    faults, hosts = [], {"", *(urlsplit(url).netloc for url in servers.values())}
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("request", lambda r: urlsplit(r.url).netloc in hosts or faults.append(r.url))

    def open_page(server="scripted"):
        page = context.new_page()
        page.goto(servers[server])
        page.wait_for_selector(".welcome")
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
