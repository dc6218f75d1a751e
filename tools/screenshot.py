"""Take the picture of the page that the docs show: the first example, answered.

    python -m tools.screenshot [--out docs/screenshot.png]

The models must have been downloaded already.
"""

import argparse
from pathlib import Path

from playwright.sync_api import sync_playwright

from harness.browsing import DESKTOP, launch_chromium, open_example
from harness.serving import running_app

SCREENSHOT = Path(__file__).parents[1] / "docs" / "screenshot.png"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=SCREENSHOT)
    arguments = parser.parse_args()
    with sync_playwright() as playwright, running_app() as app:
        page = launch_chromium(playwright).new_page(viewport=DESKTOP)
        page.set_default_timeout(90_000)
        page.goto(app.url)
        page.wait_for_selector(".welcome")
        open_example(page, "meadow")
        page.click("#ask .primary")
        page.wait_for_function("document.querySelectorAll('[data-finished=true]').length === 3")
        page.click(".flag")
        page.wait_for_timeout(1000)
        page.screenshot(path=arguments.out)
        page.close()


if __name__ == "__main__":
    main()
