"""The app in a process of its own, ways to measure it, and a table of verdicts."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from framesift.evaluation.report import markdown_table
from framesift.ui.resources.limits import MB

APP = Path(__file__).parents[1] / "app.py"
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class App:
    url: str
    process: psutil.Process

    def megabytes(self):
        return self.process.memory_info().rss / MB

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])


@contextmanager
def running_app(*launcher, **settings):
    """Start the app on a free port, with these environment variables, and wait until it listens."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host, port = address = spare.getsockname()
    settings |= {"GRADIO_SERVER_NAME": host, "GRADIO_SERVER_PORT": str(port)}
    settings |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    command = [*launcher, sys.executable, APP]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as app:
        try:
            while not is_listening(address):
                if app.poll() is not None:
                    sys.exit("the app did not start")
                time.sleep(0.05)
            yield App(f"http://{host}:{port}", psutil.Process(app.pid))
        finally:
            app.terminate()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def stopwatch():
    start = time.perf_counter()
    return lambda: time.perf_counter() - start


@contextmanager
def sampling(measure):
    """Give a list that gains a measurement ten times a second."""
    samples, done = [measure()], threading.Event()

    def sample():
        while not done.wait(SAMPLE_SECONDS):
            samples.append(measure())

    threading.Thread(target=sample).start()
    try:
        yield samples
    finally:
        done.set()


def print_verdicts(header, rows):
    """Print rows, each of which ends with whether it passed, and say whether all did."""
    rows = list(rows)
    cells = [[*map(str, row), "yes" if passed else "NO"] for *row, passed in rows]
    print(markdown_table([[*header, "Passed"], *cells]), end="\n\n", flush=True)
    return all(row[-1] for row in rows)
