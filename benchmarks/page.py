"""Time the page in Chromium, from `python app.py` to the last answer.

    python -m benchmarks.page

This is what a visitor waits for, pictures included. `benchmarks.timings` times each feature
without a browser. The models must have been downloaded already.
"""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from framesift.ui.resources.bundled import EXAMPLES
from harness.browsing import DESKTOP, launch_chromium, open_example, set_k, settle
from harness.footage import encode
from harness.serving import running_app, stopwatch

UPLOAD_SIZE, UPLOAD_SECONDS, UPLOAD_FPS = (854, 480), 30, 30
UPLOADS = 3
READING_MS = 5000  # a visitor looks at the rows, and the page fetches pictures ahead
NEW_BUDGETS = 8, 5, 12, 7, 16

HAS_PICKS = """([rows, k]) => rows.every((name) =>
    document.querySelectorAll(`.row[data-name=${name}] .pick`).length === k)"""
HAS_PICTURES = """([rows, k]) => rows.every((name) =>
    [...document.querySelectorAll(`.row[data-name=${name}] .picture > img`)]
        .filter((image) => image.complete && image.naturalWidth).length === k)"""
QUICK_ROWS, ALL_ROWS = ["sift", "uniform"], ["sift", "infoshot", "uniform"]


def show(what: str, *seconds: float) -> None:
    spread = f"  ({min(seconds):.2f} to {max(seconds):.2f})" if len(seconds) > 1 else ""
    print(f"{what:58}{statistics.median(seconds):6.2f} s{spread}", flush=True)


def wait_for_rows(page: Page, condition: str, rows: list[str], k: int) -> None:
    page.wait_for_function(condition, arg=[rows, k], polling=20)


def open_afresh(page: Page, url: str) -> Page:
    """A tab that is only reloaded would go on with its session."""
    page.goto(f"{url}/robots.txt")
    page.evaluate("sessionStorage.clear()")
    page.goto(url)
    page.wait_for_selector(".welcome")
    return page


def time_upload(page: Page, path: Path, pause_ms: int = READING_MS) -> float:
    elapsed = stopwatch()
    page.set_input_files("#upload", path)
    wait_for_rows(page, HAS_PICTURES, QUICK_ROWS, 6)
    seconds = elapsed()
    settle(page)
    page.wait_for_timeout(pause_ms)
    return seconds


def time_new_budget(page: Page, k: int) -> tuple[float, float]:
    elapsed = stopwatch()
    set_k(page, k)
    wait_for_rows(page, HAS_PICKS, ALL_ROWS, k)
    picks_seconds = elapsed()
    wait_for_rows(page, HAS_PICTURES, ALL_ROWS, k)
    return picks_seconds, elapsed()


def time_answers(page: Page) -> float:
    elapsed = stopwatch()
    page.click("#ask .primary")
    page.wait_for_function("document.querySelectorAll('[data-finished=true]').length === 3")
    return elapsed()


def measure(page: Page, upload: Path) -> None:
    elapsed = stopwatch()
    with running_app() as app:
        open_afresh(page, url := app.url)
        show("The page is up", elapsed())
        show("Quick rows of the first upload", time_upload(page, upload))
        later = [time_upload(open_afresh(page, url), upload) for _ in range(UPLOADS)]
        show("Quick rows of later uploads", *later)
        picks, pictures = zip(*map(partial(time_new_budget, page), NEW_BUDGETS), strict=True)
        show("A new K: timelines", *picks)
        show("A new K: pictures", *pictures)
        time_upload(open_afresh(page, url), upload, pause_ms=0)
        show("A new K with no pause: pictures", time_new_budget(page, NEW_BUDGETS[0])[1])

        open_example(open_afresh(page, url), "meadow")
        show("Three answers on the first example, with the model's load", time_answers(page))
        page.close()


def main() -> None:
    argparse.ArgumentParser(description=__doc__.partition("\n")[0]).parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        upload = Path(folder, "upload.mp4")
        encode(EXAMPLES["montage"].video, upload, UPLOAD_SIZE, UPLOAD_SECONDS, UPLOAD_FPS)
        page = launch_chromium(playwright).new_page(viewport=DESKTOP)
        page.set_default_timeout(90_000)
        measure(page, upload)


if __name__ == "__main__":
    main()
