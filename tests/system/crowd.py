"""Eight visitors use one server at once. Exits with 1 if a check fails.

    python -m tests.system.crowd [--minutes 10]

Each uploads video after video of their own, changes K, and checks every result. Two also ask the
model each time, and one runs SigLIP. The models must have been downloaded already.
"""

import argparse
import colorsys
import io
import random
import statistics
import sys
import tempfile
import time
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

import framesift
from framesift.prompt import label_times
from framesift.video import Timeline, write_h264
from harness.serving import print_verdicts, running_app, sampling, stopwatch
from harness.visiting import Tab
from tests.support.clips import pan

VISITORS, VIDEOS_EACH = 8, 3
ASKERS, EMBEDDER = (0, 1), 2
SIZE, FPS, SHOTS = (640, 360), 24, 3
QUICK_SAMPLERS = "sift", "uniform"
LOOKING_SECONDS = 2, 8
MOST_DIFFERENCE = 6  # in levels, between a frame and its picture on the page
MOST_GROWTH = 1.1

UPLOAD, NEW_K = QUICK = "An upload, to Sift's and Uniform's pictures", "A new K, to the same"
ANSWERS, SIGLIP = SLOW = "Three answers from the model", "InfoShot on SigLIP"


def write_video(path, seed):
    """Write about ten seconds in a colour, and with cuts, that no other video has."""
    rng = random.Random(seed)
    colour = 150 * np.array(colorsys.hsv_to_rgb(seed / (VISITORS * VIDEOS_EACH), 1, 1))
    shots = [pan(SHOTS * seed + shot, rng.randint(50, 110), size=SIZE) for shot in range(SHOTS)]
    frames = [frame // 3 + colour.astype(np.uint8) for shot in shots for frame in shot]
    write_h264(path, frames, Timeline(np.arange(len(frames)) / FPS, len(frames) / FPS), size=SIZE)
    (video := framesift.Video(path)).scan()
    return video


class Visitor:
    def __init__(self, number, folder):
        self.number, self.rng = number, random.Random(number)
        seeds = range(number * VIDEOS_EACH, (number + 1) * VIDEOS_EACH)
        self.videos = cycle([write_video(folder / f"{seed}.mp4", seed) for seed in seeds])
        self.spans = defaultdict(list)  # the start and end of each wait, by its kind
        self.pictures_checked = self.failures = 0

    def stay(self, url, seconds):
        elapsed = stopwatch()
        with Tab(url) as tab:
            while elapsed() < seconds:
                try:
                    self.use(tab, next(self.videos))
                except Exception:
                    traceback.print_exc()
                    self.failures += 1
                time.sleep(self.rng.uniform(*LOOKING_SECONDS))

    def use(self, tab, video):
        first_k, k = self.rng.sample(range(3, 9), 2)
        tab.act("set_backbone", backbone="hsv").act("set_budget", k=first_k).settle()
        with self.waiting(UPLOAD):
            tab.open_video(video.source.path).wait_until(lambda: has_quick_rows(tab, first_k))
        self.check(tab, video, first_k)
        with self.waiting(NEW_K):
            tab.act("set_budget", k=k).wait_until(lambda: has_quick_rows(tab, k))
        self.check(tab, video, k)
        if self.number in ASKERS:
            question = f"What colour is {video.name}? Answer in one word."
            with self.waiting(ANSWERS):
                tab.settle().act("ask", question=question).settle()
            assert tab.row("sift").answer, tab.text
            prompt = tab.act("show_prompt", row=tab.row("sift").id).text
            labels = label_times(framesift.select(video, k=k).times)
            assert all(part in prompt for part in (question, *labels)), prompt
        elif self.number == EMBEDDER:
            with self.waiting(SIGLIP):
                tab.act("set_backbone", backbone="siglip").settle()
                if tab.row("infoshot").state == "waiting":
                    tab.act("run_row", row=tab.row("infoshot").id).settle()
            assert len(tab.row("infoshot").indices) == k
        assert not tab.errors, tab.errors

    def check(self, tab, video, k):
        """The picks must be the library's, and each picture must be that frame of this video."""
        for sampler in QUICK_SAMPLERS:
            picks, shown = framesift.select(video, k=k, sampler=sampler), tab.row(sampler)
            assert shown.indices == picks.indices, f"{video.name}: {shown.indices}"
            for frame, address in zip(picks.images(), shown.pictures, strict=True):
                picture = Image.open(io.BytesIO(tab.http.get(address).content))
                ours, theirs = (np.array(i.resize((32, 18)), int) for i in (frame, picture))
                assert np.abs(ours - theirs).mean() < MOST_DIFFERENCE, f"{video.name}: {address}"
                self.pictures_checked += 1

    @contextmanager
    def waiting(self, kind):
        start = time.monotonic()
        yield
        self.spans[kind].append((start, time.monotonic()))


def has_quick_rows(tab, k):
    return all(len(tab.row(sampler).pictures) == k for sampler in QUICK_SAMPLERS)


def verdicts(visitors, memory):
    failures = sum(visitor.failures for visitor in visitors)
    pictures = sum(visitor.pictures_checked for visitor in visitors)
    yield (
        "Errors and wrong results",
        f"{failures}, with {pictures:,} pictures checked",
        not failures,
    )

    spans = {kind: [s for v in visitors for s in v.spans[kind]] for kind in (*QUICK, *SLOW)}
    waits = {kind: [end - start for start, end in each] or [np.nan] for kind, each in spans.items()}
    # A quick selection that queued behind slow work would take about as long as that work does.
    allowed = max(statistics.median(waits[kind]) for kind in SLOW) / 4
    for kind, seconds in waits.items():
        figures = f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
        passed = spans[kind] and (kind in SLOW or max(seconds) < allowed)
        yield f"{kind} ({len(spans[kind])} times)", figures, passed

    starts = [start for kind in QUICK for start, _ in spans[kind]]
    amid = [all(any(a < t < b for a, b in spans[kind]) for kind in SLOW) for t in starts]
    yield "Quick selections begun with both busy", f"{sum(amid)} of {len(amid)}", any(amid)

    fifths = [np.median(part) for part in np.array_split(memory, 5)]
    figures = ", ".join(f"{megabytes:,.0f}" for megabytes in fifths)
    yield "Memory in each fifth of the time", f"{figures} MB", fifths[4] < MOST_GROWTH * fifths[2]


def main():
    parser = argparse.ArgumentParser(description="Eight visitors use one server at once.")
    parser.add_argument("--minutes", type=float, default=10)
    seconds = parser.parse_args().minutes * 60
    with tempfile.TemporaryDirectory() as folder:
        visitors = [Visitor(number, Path(folder)) for number in range(VISITORS)]
        with running_app() as app, ThreadPoolExecutor(VISITORS) as pool:
            stays = [pool.submit(visitor.stay, app.url, seconds) for visitor in visitors]
            with sampling(app.megabytes) as memory:
                time.sleep(seconds)
            for stay in stays:
                stay.result()
    sys.exit(not print_verdicts(["Measure", "Result"], verdicts(visitors, memory)))


if __name__ == "__main__":
    main()
