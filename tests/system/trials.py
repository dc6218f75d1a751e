"""Try the page at its limits, and when things go wrong. Exits with 1 if a trial fails.

    python -m tests.system.trials [refusals] [stopping] [large] [disk] [hub] [--short]

Needs Linux, the ffmpeg command, and ResNet-18, SigLIP and the model downloaded already.
"""

import argparse
import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from textwrap import shorten

from gradio_client import Client, handle_file
from PIL import Image

from framesift.ui.resources.bundled import EXAMPLES
from framesift.ui.resources.limits import MB, ServerLimits
from framesift.ui.resources.pool import DISK_FULL
from framesift.ui.session.store import GRACE_SECONDS
from harness.footage import looped
from harness.serving import SAMPLE_SECONDS, print_verdicts, running_app, sampling, stopwatch
from harness.visiting import Tab
from tests.support.barcode import AWKWARD

PROMPT_SECONDS = 2
FOOTAGE, SMALL = EXAMPLES["montage"].video, AWKWARD / "h264_bframes.mp4"
LOOP_SECONDS = 5
UHD = "3840x2160"


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def footage(folder, size, seconds):
    """Return real footage at 30 fps, of a size such as "640x480"."""
    width, height = map(int, size.split("x"))
    return looped(FOOTAGE, folder, (width, height), seconds, fps=30, loop_seconds=LOOP_SECONDS)


def black(path, source, frames):
    return ffmpeg("-f", "lavfi", "-i", f"color={source}", "-frames", frames, "-preset", 0, path)


def ready_tab(app):
    """Return a tab whose rows need no network, once the server has warmed up."""
    return Tab(app.url).act("set_backbone", backbone="hsv").settle()


def api(app):
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    return closing(Client(app.url, verbose=False, analytics_enabled=False))


def refusals(folder, _):
    limits = ServerLimits()
    with (folder / "huge.mp4").open("wb") as huge:
        huge.truncate(limits.upload_mb * MB + MB)
    stream = black(folder / "endless.h264", "s=16x16:r=1000", 1000)
    stream.write_bytes(stream.read_bytes() * (limits.frames // 1000 + 1))
    videos = {
        "Four hours": black(folder / "long.mp4", "s=64x64:r=1/60", 240),
        "Frames of 67 megapixels": black(folder / "wide.mp4", "s=8192x8192", 1),
        "Too many frames, with no header to say so": stream,
    }
    Image.new("1", (9200, 9200)).save(picture := folder / "picture.png")
    question = "?" * (limits.question_characters + 1)

    def announce_upload():
        with closing(http.client.HTTPConnection(app.url.removeprefix("http://"))) as line:
            form = {"content-type": "multipart/form-data; boundary=b"}
            size = {"content-length": Path(huge.name).stat().st_size}
            line.request("POST", "/gradio_api/upload", headers=form | size)
            return line.getresponse().read().decode()

    def on_page(action, **fields):
        return " ".join(tab.act(action, **fields).settle().errors)

    def by_api(video=SMALL, question="What?", **more):
        try:
            return client.predict(handle_file(video), question, **more, api_name="/ask")
        except Exception as error:
            return str(error)

    def timed(attempt):
        elapsed = stopwatch()
        words, seconds = attempt(), elapsed()
        is_named = "limit of" in words or "maximum file size of" in words
        return f"{seconds:.2f}", is_named and seconds < PROMPT_SECONDS

    def row(what, *attempts):
        seconds, passed = zip(*map(timed, attempts), strict=True)
        return what, *(*seconds, "")[:2], all(passed)

    with running_app() as app, ready_tab(app) as tab, api(app) as client:
        tab.open_video(SMALL).settle()
        tab.act("show_flash", playhead=0)
        rows = [
            row("K", partial(on_page, "set_budget", k=257), partial(by_api, k=257)),
            row(
                "Question",
                *(partial(f, question=question) for f in (partial(on_page, "ask"), by_api)),
            ),
            row("Picture", lambda: on_page("upload_flash_picture", own=tab.upload(picture))),
            row("File size", announce_upload, partial(by_api, huge.name)),
        ]
        for what, path in videos.items():
            on_the_page = lambda path=path: on_page("open_upload", video=tab.upload(path))  # noqa: E731
            size = f"{path.stat().st_size / 1024:,.0f} kB"
            rows.append(row(f"{what} ({size})", on_the_page, partial(by_api, path)))
    return print_verdicts(["Past a limit", "Page, s", "API, s"], rows)


def seconds_until_idle(app, end):
    """Time from `end` to the start of a half second in which the server uses little CPU."""
    window = round(0.5 / SAMPLE_SECONDS)
    elapsed = stopwatch()
    with sampling(lambda: (elapsed(), app.cpu_seconds())) as samples:
        end()
        while len(samples) <= window or samples[-1][1] - samples[-1 - window][1] > 0.04:
            time.sleep(SAMPLE_SECONDS / 2)
        return samples[-1 - window][0]


def stopping(folder, _):
    """The new upload is one frame, so that all the work left is the old job's.

    A closed tab's time runs from the end of the wait for it to come back.
    """
    large, tiny = footage(folder, UHD, 120), AWKWARD / "single_frame.mp4"

    def scan(tab):
        tab.open_video(large).wait_until(lambda: "Scanning" in tab.text)

    def embed(tab):
        tab.act("open_example", example="lecture").act("set_backbone", backbone="siglip")
        tab.wait_until(lambda: "Running SigLIP" in tab.text or "Run it" in tab.text)
        tab.act("run_row", row=tab.row("infoshot").id)
        tab.wait_until(lambda: "Running SigLIP" in tab.text)

    def answer(tab):
        tab.act("set_budget", k=64).act("open_example", example="montage").settle()
        tab.act("ask", question="What happens?")
        tab.wait_until(lambda: 'aria-label="The model is reading' in tab.regions["results"])

    def stop(tab):
        tab.act("stop")

    def close(tab):
        tab.close()
        time.sleep(GRACE_SECONDS)

    def upload(tab):
        tab.open_video(tiny)

    def ended_by(way, start):
        with ready_tab(app) as tab:
            start(tab)
            time.sleep(1)
            seconds = seconds_until_idle(app, partial(way, tab))
        return seconds - GRACE_SECONDS if way is close else seconds

    def row(what, seconds):
        cells = [f"{each:.1f}" for each in seconds]
        return what, *(*cells, "", "")[:3], max(seconds) < PROMPT_SECONDS

    jobs = {"Scanning 4K": scan, "Running SigLIP": embed, "The model reading frames": answer}
    ways = stop, close, upload
    with running_app() as app:
        rows = [row(what, [ended_by(way, job) for way in ways]) for what, job in jobs.items()]
        with api(app) as client:
            call = client.submit(handle_file(large), api_name="/select")
            while {"stage": "Scanning"} not in call.outputs():
                time.sleep(SAMPLE_SECONDS)
            rows.append(row("`/select` scanning 4K", [seconds_until_idle(app, call.cancel)]))
    return print_verdicts(["Work", "Stop, s", "Closed tab, s", "New upload, s"], rows)


def large(folder, is_short):
    """Four times the length may take five times as long, and 4 kB more for each frame.

    The shorter video of each pair has several keyframes, so that both get as many decoders.
    """
    rows = []
    for size, length in ("320x180", 240 if is_short else 3600), (UHD, 80):
        spare_bytes = length * 30 * 4096
        with running_app() as app, ready_tab(app) as tab:
            idle, allowed = app.megabytes(), None
            for seconds in length // 4, length:
                path, elapsed = footage(folder, size, seconds), stopwatch()
                with sampling(app.megabytes) as memory:
                    shown = tab.open_video(path).wait_until(lambda: has_pictures(tab))
                took, grew = elapsed(), max(memory) - idle
                allowed = allowed or (5 * took, 1.25 * grew + spare_bytes / MB)
                passed = not shown.errors and took < allowed[0] and grew < allowed[1]
                figures = f"{seconds * 30:,}", f"{took:.1f}", f"{grew:.0f}"
                rows.append((f"{seconds:,} s of {size}", *figures, passed))
    return print_verdicts(["Video", "Frames", "To three rows, s", "Peak over idle, MB"], rows)


def has_pictures(tab, samplers=("sift", "infoshot", "uniform")):
    return all(tab.row(name).state == "done" and tab.row(name).pictures for name in samplers)


def disk(folder, _):
    """Give the app a small disk of its own, in a mount namespace, and fill that."""
    (small := folder / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=64m tmpfs "$TMPDIR" && exec "$@"'
    launcher = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"
    with running_app(*launcher, TMPDIR=str(small)) as app, ready_tab(app) as tab:
        tab.open_video(SMALL).settle()
        filler = Path(f"/proc/{app.process.pid}/root{small}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(65 * MB))

        def said(action, **fields):
            words = tab.act(action, **fields).settle().errors
            tab.act("close_dialog")
            return words[0] if words else ""

        flash = {"picture": "cat", "pattern": "cut", "seconds": 1, "frames": 2}
        messages = {
            "Upload": tab.send(FOOTAGE).text,
            "Open a frame": said(
                "show_frame", row=tab.row("uniform").id, index=tab.row("uniform").indices[0]
            ),
            "Download": said("download"),
            "Hide a flash": said("hide_flash", **flash),
            "Open an example": said("open_example", example="meadow"),
        }
        rows = [(what, words, words == DISK_FULL) for what, words in messages.items()]
        filler.unlink()
        rows.append(("Upload, with room again", "", has_pictures(tab.open_video(FOOTAGE).settle())))
    return print_verdicts(["On a full disk", "Message"], rows)


def hub(folder, _):
    """With nothing downloaded, point the hub's address at a port of ours that does not listen."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address, empty = "http://{}:{}".format(*closed.getsockname()), str(folder / "hub")
        settings = {"HF_ENDPOINT": address, "HF_HOME": empty, "HF_HUB_CACHE": empty}
        with running_app(**settings, HF_HUB_VERBOSITY="error") as app, Tab(app.url) as tab:
            elapsed = stopwatch()
            tab.open_video(SMALL).wait_until(lambda: has_pictures(tab, ("sift", "uniform")))
            rows = [("Sift and Uniform", f"{elapsed():.0f}", "", True)]
            tab.act("ask", question="What happens?")

            def failure(what, name):
                tab.wait_until(lambda: any(name in words for words in tab.errors))
                words = next(words for words in tab.errors if name in words)
                return what, f"{elapsed():.0f}", shorten(words, 160), "connect" in words

            rows += [failure("InfoShot", "resnet18"), failure("Ask", "SmolVLM2")]
            tab.act("set_backbone", backbone="hsv").wait_until(lambda: has_pictures(tab))
            rows.append(("InfoShot on colours", f"{elapsed():.0f}", "", True))
    return print_verdicts(["With no hub", "From the upload, s", "Message"], rows)


TRIALS = {trial.__name__: trial for trial in (refusals, stopping, large, disk, hub)}


def main():
    parser = argparse.ArgumentParser(description="Try the page at its limits.")
    parser.add_argument("trials", nargs="*", default=TRIALS, help=f"any of {', '.join(TRIALS)}")
    parser.add_argument("--short", action="store_true", help="four minutes in place of the hour")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [TRIALS[name](Path(folder), arguments.short) for name in arguments.trials]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
