"""Using the page in the system's Firefox and WebKit, which Playwright cannot drive.

Each driver is given by its path, so Selenium never runs the manager that downloads one.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from .browsing import IS_SETTLED, PATIENCE_MS

PROGRAMS = {"firefox": ("firefox-esr", "geckodriver"), "webkit": ("WebKitWebDriver", "Xvfb")}
WINDOW = 1280, 800
# With OpenGL done in software, WebKit's player at times stays blank after a seek.
WITHOUT_A_GPU = {
    "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
    "WEBKIT_GST_DISABLE_GL_SINK": "1",
    "WEBKIT_GST_DMABUF_SINK_DISABLED": "1",
}


def missing_programs(browser):
    return [program for program in PROGRAMS[browser] if not shutil.which(program)]


@contextmanager
def firefox(home):
    """Give a driver. Downloads go somewhere under `home`."""
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # so it cannot call its maker
    options.set_preference("browser.download.alwaysOpenPanel", False)  # it would take the keys
    service = webdriver.FirefoxService(shutil.which("geckodriver"), env=_living_in(home))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(*WINDOW)
        yield driver


@contextmanager
def webkit(home):
    """Give a driver. Downloads go somewhere under `home`."""
    with _display() as display:
        environment = _living_in(home) | WITHOUT_A_GPU | {"DISPLAY": display, "GDK_BACKEND": "x11"}
        service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
        with webdriver.WebKitGTK(service=service) as driver:
            driver.set_window_size(*WINDOW)
            yield driver


def _living_in(home):
    """Return an environment in which a browser finds none of the user's folders."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return kept | {"HOME": str(home)}


@contextmanager
def _display():
    """Start an X server with no screen behind it, as WebKit has no headless mode."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Visitor:
    """Uses a page by CSS selectors, and waits for each part as Playwright would."""

    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition, failure=""):
        """Return the condition's first true value. Meanwhile the page may redraw or reload."""
        wait = WebDriverWait(self.driver, PATIENCE_MS / 1000, 0.05, [WebDriverException])
        return wait.until(lambda _: condition(), failure)

    def enter_frame(self):
        """Turn to the app in a Space's page, as is needed after each load."""
        self.driver.switch_to.default_content()
        self.driver.switch_to.frame(self.find("iframe"))

    def evaluate(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def find(self, selector):
        return self.wait_until(lambda: self.find_all(selector), f"found no {selector}")[0]

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        read = "s => [...document.querySelectorAll(s)].map(part => part.textContent.trim())"
        return self.evaluate(read, selector)

    def wait_for_texts(self, selector, texts):
        self.wait_until(lambda: self.texts(selector) == texts, f"{selector} never said {texts}")

    def click(self, selector):
        def has_clicked():
            self.driver.find_element(By.CSS_SELECTOR, selector).click()
            return True

        self.wait_until(has_clicked, f"could not click {selector}")

    def settle(self):
        self.wait_until(lambda: self.evaluate(IS_SETTLED))

    def upload(self, path):
        self.find("#upload").send_keys(str(path))
        self.wait_for_texts(".file b", [path.name])
        self.settle()
