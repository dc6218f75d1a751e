"""Time every feature through the library, the command and the page, on three lengths of video.

    python -m benchmarks.timings VIDEO [--seconds 5 60 600] [--only WORD...]

VIDEO is looped to each length. Every job starts from the file, with nothing kept from the job
before, and runs once. Only the command's times include starting Python and loading networks.

The page's times are its server's: `benchmarks.page` has what a browser adds. `benchmarks.speed`
sets the scan beside other tools.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

import framesift
from framesift import SAMPLERS, Video
from framesift.backbones import Embedder, embed
from framesift.evaluation.report import markdown_table
from framesift.selectors import configure
from framesift.synflash import hide
from framesift.ui.resources.bundled import PICTURES
from framesift.ui.session.scheduler import WARM_UP_DELAY_SECONDS
from framesift.vlm import load_model
from harness.chat_server import ChatServer
from harness.footage import encode, looped
from harness.serving import running_app, stopwatch
from harness.visiting import Tab

SIZE, LOOP_SECONDS = (640, 360), 20
WARM_UP_NAME = "warm-up.mp4"  # one second, beside the others, to load networks with
LONGEST_WITH_NETWORK_SECONDS = 60
K, ANSWER_K = 8, 4
QUERY, QUESTION = "a person", "Is it day or night? Answer in one word."
NO_ROWS = {"video": "", "steps": []}
SAMPLER_ROWS = {
    **{f"`{name}`": (name, {}) for name in SAMPLERS},
    "`sift` with a query": ("sift", {"query": QUERY}),
    "`infoshot` on `hsv`": ("infoshot", {"backbone": "hsv"}),
}


def timed(job, *arguments, **options):
    elapsed = stopwatch()
    job(*arguments, **options)
    return elapsed()


def command(*words):
    run = partial(subprocess.run, check=True, capture_output=True)
    return timed(run, [sys.executable, "-m", "framesift", *map(str, words)])


@contextmanager
def tab_with(app, name, k=K, **options):
    """Give a tab whose only row is this sampler, and check afterwards that nothing failed."""
    with Tab(app.url, keepsake=NO_ROWS) as tab:
        tab.act("save_row", sampler=name, **options).act("set_budget", k=k)
        yield tab.act("set_question", question=QUERY)
        assert not tab.errors, tab.errors
    wait_until_idle(app)


def wait_until_idle(app):
    while app.process.cpu_percent(interval=0.3) > 10:
        pass


def show_row(tab, name, path):
    tab.open_video(path).wait_until(lambda: tab.row(name).state in ("done", "waiting"))
    if tab.row(name).state == "waiting":
        tab.act("run_row", row=tab.row(name).id).wait_until(lambda: tab.row(name).state == "done")


def picking(name, options, app, path, seconds):
    sampler = configure(name, **options)
    sampler = configure(sampler, query=QUERY) if sampler.needs_query else sampler
    if sampler.needs.network and seconds > LONGEST_WITH_NETWORK_SECONDS:
        return []
    given = {key: v for key in ("backbone", "query") if (v := sampler.settings.get(key))}
    if sampler.needs.network:  # load it, in this process and in the page's
        framesift.select(path.with_name(WARM_UP_NAME), k=1, sampler=sampler)
        with tab_with(app, name, k=1, **given) as tab:
            show_row(tab, name, path.with_name(WARM_UP_NAME))
    flags = [f"--{key}={value}" for key, value in given.items()]
    with tab_with(app, name, **given) as tab:
        on_page = timed(show_row, tab, name, path)
    in_library = timed(framesift.select, path, k=K, sampler=sampler)
    return in_library, command("select", path, "-k", K, "--sampler", name, *flags), on_page


def fetching(app, path, _):
    picks = framesift.select(path, k=16)
    with tab_with(app, "sift", k=1) as tab:
        show_row(tab, "sift", path)
        on_page = timed(lambda: tab.act("set_budget", k=16).settle())
    return timed(picks.images), None, on_page


def saving(app, path, _):
    in_library = timed(lambda: framesift.select(path, k=K).save(path.parent / "saved"))
    with tab_with(app, "sift") as tab:
        on_page = timed(lambda: (show_row(tab, "sift", path), tab.act("download").settle()))
    return in_library, command("select", path, "-k", K, "--out", path.parent / "saved"), on_page


def reporting(app, path, _):
    with tab_with(app, "sift") as tab:
        tab.act("toggle_sampler", sampler="uniform")
        on_page = timed(lambda: (show_row(tab, "sift", path), tab.settle().act("report").settle()))
    return None, command("compare", path, "-k", K, "--out", path.with_name("report.html")), on_page


def hiding(app, path, _):
    flash = {"pattern": "cut", "frames": 3}
    out = path.with_name("flash.mp4")
    in_library = timed(hide, path, picture=PICTURES["cat"], out=out, at_seconds=2, **flash)
    with tab_with(app, "sift") as tab:
        show_row(tab, "sift", path)
        on_page = timed(lambda: tab.act("hide_flash", picture="cat", seconds=2, **flash).settle())
    return in_library, None, on_page


def previewing(app, path, _):
    with tab_with(app, "sift") as tab:
        show_row(tab, "sift", path)
        return None, None, timed(lambda: tab.act("make_preview").settle())


def answering(app, path, seconds, *, describe=False):
    """The first question reads the frames, and a description after it finds them read."""
    if seconds > LONGEST_WITH_NETWORK_SECONDS and "FRAMESIFT_SERVER_URL" not in os.environ:
        return []
    picks = framesift.select(path, k=ANSWER_K)
    load_model()
    with tab_with(app, "sift", k=ANSWER_K) as tab:
        show_row(tab, "sift", path.with_name(WARM_UP_NAME))
        tab.act("ask", question=QUESTION).settle()  # loads the model
        show_row(tab, "sift", path)
        style = "short" if describe else ""
        on_page = timed(lambda: tab.act("ask", question=QUESTION, style=style).settle())
    if describe:
        return timed(framesift.caption, picks), command("caption", path, "-k", ANSWER_K), on_page
    in_library = timed(framesift.ask, picks, QUESTION)
    return in_library, command("ask", path, QUESTION, "-k", ANSWER_K), on_page


def answering_by_server(_, path, seconds):
    """The server answers at once, so that all the time is framesift's."""
    with ChatServer() as server, mock.patch.dict(os.environ, FRAMESIFT_SERVER_URL=server.url):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with running_app() as app:
            return answering(app, path, seconds)


JOBS = {
    **{what: partial(picking, *sampler) for what, sampler in SAMPLER_ROWS.items()},
    "Fetching 16 frames, after the scan": fetching,
    "Sift, saved or downloaded": saving,
    "A report of Sift and Uniform": reporting,
    "Hiding a flash": hiding,
    "The preview": previewing,
    "Ask, local model": answering,
    "Then describe, local model": partial(answering, describe=True),
    "Ask, chat server": answering_by_server,
}


def infoshot_overhead(path):
    """Return what InfoShot adds to its backbone's own time, reading the video included."""
    inside = []

    def timed_embed(backbone, frames):
        elapsed = stopwatch()
        vectors = embed(backbone, frames)
        inside.append(elapsed())
        return vectors

    whole = timed(framesift.select, Video(path, embedder=Embedder(timed_embed)), sampler="infoshot")
    return whole / sum(inside) - 1


def cell(times):
    shown = ("-" if s is None else f"{s:.2f}" if s < 1 else f"{s:.1f}" for s in times)
    return " / ".join(shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("video", type=Path)
    parser.add_argument("--seconds", type=int, nargs="+", default=[5, 60, 600])
    parser.add_argument("--only", nargs="+", default=[""], help="time the rows with these words")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, running_app() as app:
        of_length = partial(looped, arguments.video, Path(scratch), SIZE, loop_seconds=LOOP_SECONDS)
        paths = {seconds: of_length(seconds) for seconds in arguments.seconds}
        encode(arguments.video, Path(scratch, WARM_UP_NAME), SIZE, 1)

        with Tab(app.url):  # the first visit has the page load its default backbone
            time.sleep(WARM_UP_DELAY_SECONDS + 1)
            wait_until_idle(app)

        rows = [["Library / command / page, s", *(f"{s} s" for s in arguments.seconds)]]
        for what, job in JOBS.items():
            if any(word in what for word in arguments.only):
                rows.append([what, *(cell(job(app, paths[s], s)) for s in arguments.seconds)])
                print(*rows[-1], sep="; ", file=sys.stderr, flush=True)
        print(markdown_table(rows))
        if any(word in "InfoShot adds" for word in arguments.only):
            overhead = infoshot_overhead(of_length(LOOP_SECONDS))
            print(f"\nInfoShot adds {overhead:.1%} to ResNet-50's own time.")


if __name__ == "__main__":
    main()
