"""Time Sift beside bare decoding and PySceneDetect, and measure its memory on a long video.

    python -m benchmarks.speed [VIDEO]

VIDEO, an example by default, is looped into H.264 files of each size and length. The things
compared take turns, and each figure is a median.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import scenedetect

import framesift
from framesift.evaluation.report import markdown_table
from framesift.video.decoder import THREADS
from harness.footage import encode, repeat

SIZES = {"480p": (640, 480), "1080p": (1920, 1080)}
EXAMPLE = Path(__file__).parent.parent / "assets" / "examples" / "montage.mp4"
IN_A_NEW_PROCESS = """
import json, re, sys, time, framesift
started = time.perf_counter()
picks = framesift.select(sys.argv[1], fps=0.5)
selected = time.perf_counter()
framesift.select(picks.video, k=16).images()
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([selected - started, time.perf_counter() - selected, int(peak) / 1000]))
"""


def decode(path, threads):
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        container.streams.video[0].thread_count = threads
        for _ in container.decode(video=0):
            pass


def medians(jobs, rounds):
    seconds = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(values) for name, values in seconds.items()}


def side_by_side(path, rounds):
    return medians(
        {
            "decoding": lambda: decode(path, threads=0),
            "decoding with our threads": lambda: decode(path, THREADS),
            "sift": lambda: framesift.select(path, fps=0.5),
            "uniform": lambda: framesift.select(path, fps=0.5, sampler="uniform"),
            "scenes": lambda: scenedetect.detect(str(path), scenedetect.AdaptiveDetector()),
        },
        rounds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("video", type=Path, nargs="?", default=EXAMPLE)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--minutes", type=int, nargs="*", default=[6, 60])
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        files = {n: encode(arguments.video, Path(scratch, f"{n}.mp4"), SIZES[n], 30) for n in SIZES}
        rows = [["30 s of", "Bare decoding", "Sift", "Uniform", "PySceneDetect"]]
        for name, path in files.items():
            seconds = side_by_side(path, arguments.rounds)
            floor = min(seconds.pop("decoding"), seconds.pop("decoding with our threads"))
            ratios = (f"{s:.2f} s ({s / floor:.2f}x)" for s in seconds.values())
            rows.append([name, f"{floor:.2f} s", *ratios])
        print(markdown_table(rows), end="\n\n", flush=True)

        rows = [["480p for", "Sift at 0.5 fps", "Then 16 frames", "Peak memory"]]
        for minutes in arguments.minutes:
            path = repeat(files["480p"], Path(scratch, "long.mp4"), 2 * minutes)
            output = subprocess.check_output([sys.executable, "-c", IN_A_NEW_PROCESS, path])
            sift, fetch, megabytes = json.loads(output)
            rows.append(
                [f"{minutes} min", f"{sift:.1f} s", f"{fetch:.1f} s", f"{megabytes:.0f} MB"]
            )
        print(markdown_table(rows), end="\n\n")

        video = framesift.Video(files["480p"])
        video.scan()
        jobs = {
            "Another K (16) on a scanned 30 s video": lambda: framesift.select(video, k=16),
            "Another K (64) on a scanned 30 s video": lambda: framesift.select(video, k=64),
        }
        seconds = medians(jobs, arguments.rounds)
        print(
            markdown_table(
                [["Job", "Time"], *([n, f"{1000 * s:.0f} ms"] for n, s in seconds.items())]
            )
        )


if __name__ == "__main__":
    main()
