"""Using the page in Chromium. The page's benchmark uses this too."""

import shutil

DESKTOP = {"width": 1440, "height": 900}
PATIENCE_MS = 120_000  # a limit for a loaded machine, never a measure of speed
IS_SETTLED = """() => document.querySelector("#framesift").ariaBusy !== "true"
  && !document.querySelector(
    ".row[data-state=running], #framesift progress, .status:not(:empty)")"""


def launch_chromium(playwright):
    """Prefer the system's Chromium, which is sure to play H.264, to Playwright's own."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path)


def settle(page):
    """Wait until the last action has been done and no row is at work."""
    page.wait_for_function(IS_SETTLED)


def upload(page, path):
    page.set_input_files("#upload", path)
    settle(page)


def open_example(page, name):
    page.click(f"[data-example={name}]")
    settle(page)


def set_k(page, k):
    page.fill("#k", str(k))
    page.press("#k", "Enter")


def row(page, sampler):
    return page.locator(f".row[data-name={sampler}]")


def picked(row):
    return row.locator("[data-index]").evaluate_all("items => items.map(i => +i.dataset.index)")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()
