"""Time framesift beside bare decoding, PySceneDetect and decord, all in one run.

    python -m benchmarks.speed CLIPS FOLDER

The videos in the folder CLIPS are joined into files of some minutes, which are kept in FOLDER for
the next run. The things compared take turns, and each figure is a median. The floor is the split
decoding: one single-threaded decoder on each core, and nothing else.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import decord
import numpy as np
import scenedetect

import framesift
from framesift.cores import usable_cores
from framesift.evaluation.report import markdown_table
from framesift.video import Timeline, VideoFile, find_videos, write_h264
from framesift.video.decoder import THREADS
from harness.footage import FPS, repeat

SD, HD = (640, 480), (1920, 1080)
CLIP_SECONDS = 4  # the most that is taken from each clip
PIECES_PER_CORE = 4  # so that none is left idle for long at the end
PICTURES = 32
SHORT_VIDEOS = 40
PEAK_MEMORY = """
import re, sys, framesift
framesift.select(sys.argv[1], fps=0.5)
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1000)
"""


# The files


def montage(clips, size, seconds):
    """Return the pictures of the clips' beginnings, one clip after another."""
    beginnings = (islice(VideoFile(clip).frames(), CLIP_SECONDS * FPS) for clip in cycle(clips))
    pictures = (frame.pixels(size) for frames in beginnings for frame in frames)
    return islice(pictures, seconds * FPS)


def write_avc(path, clips, size, seconds):
    timeline = Timeline(np.arange(seconds * FPS) / FPS, seconds)
    write_h264(path, montage(clips, size, seconds), timeline, size=size)


def write_hevc(path, clips, pixel_format, seconds):
    """Write 1080p with a keyframe every two seconds, at about a phone's bit rate."""
    options = {"preset": "ultrafast", "x265-params": f"keyint={2 * FPS}:log-level=error"}
    with av.open(path, "w") as out:
        stream = out.add_stream("libx265", rate=FPS, options=options, bit_rate=6_000_000)
        stream.width, stream.height = HD
        stream.pix_fmt = pixel_format
        for picture in montage(clips, HD, seconds):
            out.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        out.mux(stream.encode(None))


def write_short_videos(path, clips):
    path.mkdir()
    write_avc(path / "0.mp4", clips, SD, 10)
    for number in range(1, SHORT_VIDEOS):
        shutil.copy(path / "0.mp4", path / f"{number}.mp4")
    items = ({"video": f"{number}.mp4", "events": [[1, 2]]} for number in range(SHORT_VIDEOS))
    (path / "data.jsonl").write_text("\n".join(map(json.dumps, items)))


def make_files(clips, folder):
    """Write those that are missing, each under another name until it is whole."""
    recipes = {
        "480p.mp4": partial(write_avc, clips=clips, size=SD, seconds=300),
        "long.mp4": partial(repeat, folder / "480p.mp4", times=4),
        "1080p-loop.mp4": partial(write_avc, clips=clips, size=HD, seconds=40),
        "1080p.mp4": partial(repeat, folder / "1080p-loop.mp4", times=3),
        "8-bit-loop.mp4": partial(write_hevc, clips=clips, pixel_format="yuv420p", seconds=12),
        "8-bit.mp4": partial(repeat, folder / "8-bit-loop.mp4", times=10),
        "10-bit-loop.mp4": partial(write_hevc, clips=clips, pixel_format="yuv420p10le", seconds=12),
        "10-bit.mp4": partial(repeat, folder / "10-bit-loop.mp4", times=10),
        "short": partial(write_short_videos, clips=clips),
    }
    for name, write in recipes.items():
        if not (folder / name).exists():
            with TemporaryDirectory(dir=folder) as scratch:
                write(Path(scratch, name))
                Path(scratch, name).rename(folder / name)


# What is timed


def decode_with_threads(path, threads):
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        container.streams.video[0].thread_count = threads
        for _ in container.decode(video=0):
            pass


def piece_bounds(path):
    """Return the timestamps of the keyframes at which each piece starts and stops."""
    with av.open(path) as container:
        keyframes = [packet.pts for packet in container.demux(video=0) if packet.is_keyframe]
    runs = np.array_split(keyframes, min(len(keyframes), PIECES_PER_CORE * usable_cores()))
    starts = [int(run[0]) for run in runs]
    return list(zip(starts, [*starts[1:], float("inf")], strict=True))


def decode_split(path, bounds):
    def decode_piece(start, stop):
        with av.open(path) as container:
            stream = container.streams.video[0]
            stream.thread_count = 1
            container.seek(start, stream=stream)
            for _ in takewhile(lambda frame: frame.pts < stop, container.decode(stream)):
                pass

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(decode_piece, *zip(*bounds, strict=True)))


def command(*words):
    arguments = [sys.executable, "-m", "framesift", *map(str, words)]
    subprocess.run(arguments, check=True, capture_output=True)


def decord_pictures(path):
    reader = decord.VideoReader(str(path))
    centres = (np.arange(PICTURES) + 0.5) * len(reader) / PICTURES
    return reader.get_batch(centres.astype(int)).asnumpy()


def medians(jobs, rounds):
    seconds = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(values) for name, values in seconds.items()}


# The tables


def scan_row(title, path, rounds, *, with_peers):
    jobs = {
        "split": partial(decode_split, path, piece_bounds(path)),
        "our threads": partial(decode_with_threads, path, THREADS),
        "sift": partial(framesift.select, path, fps=0.5),
    }
    if with_peers:
        jobs["default threads"] = partial(decode_with_threads, path, 0)
        jobs["command"] = partial(command, "select", path, "--fps", 0.5)
        jobs["scenes"] = lambda: scenedetect.detect(str(path), scenedetect.AdaptiveDetector())
    seconds = medians(jobs, rounds)
    seconds["threaded"] = min(seconds[name] for name in jobs if name.endswith("threads"))
    columns = "split", "threaded", "sift", "command", "scenes"
    return [
        title,
        *(f"{seconds[name]:.1f} s" if name in seconds else "" for name in columns),
        f"{seconds['sift'] / seconds['split']:.2f}",
        f"{seconds['sift'] / seconds['threaded']:.2f}",
        f"{seconds['scenes'] / seconds['sift']:.2f}" if with_peers else "",
    ]


def scan_table(folder, rounds):
    """The larger files, which take longer and vary less, get a third of the rounds."""
    fewer = max(1, rounds // 3)
    times = "Split decoding", "One threaded decoder", "Sift", "The command", "PySceneDetect"
    ratios = "Sift / split", "Sift / threaded", "PySceneDetect / Sift"
    return [
        ["Video", *times, *ratios],
        scan_row("5 min of 480p", folder / "480p.mp4", rounds, with_peers=True),
        scan_row("2 min of 1080p", folder / "1080p.mp4", fewer, with_peers=True),
        scan_row("2 min of 8-bit HEVC", folder / "8-bit.mp4", fewer, with_peers=False),
        scan_row("2 min of 10-bit HEVC", folder / "10-bit.mp4", fewer, with_peers=False),
    ]


def pictures_table(folder, rounds):
    path = folder / "long.mp4"
    with TemporaryDirectory() as out:
        flags = "--sampler", "uniform", "-k", PICTURES, "--out", out
        jobs = {
            "decord": partial(decord_pictures, path),
            "`uniform`": lambda: framesift.select(path, k=PICTURES, sampler="uniform").images(),
            "The command, which saves them": partial(command, "select", path, *flags),
        }
        seconds = medians(jobs, rounds)
    rows = [[name, f"{s:.2f} s", f"{seconds['decord'] / s:.2f}"] for name, s in seconds.items()]
    return [[f"{PICTURES} even pictures from 20 min of 480p", "Time", "decord / this"], *rows]


def many_videos_table(folder, _):
    rows = [[f"{SHORT_VIDEOS} videos of 10 s", "Time", "Cores kept busy"]]
    with TemporaryDirectory() as out:
        for words in (
            ["select", folder / "short"],
            ["evaluate", folder / "short" / "data.jsonl", "--sampler", "sift", "--out", out],
        ):
            cpu_before = children_cpu_seconds()
            [seconds] = medians({"": partial(command, *words)}, rounds=1).values()
            busy = (children_cpu_seconds() - cpu_before) / seconds
            rows.append([f"`{words[0]}`", f"{seconds:.1f} s", f"{busy:.1f} of {usable_cores()}"])
    return rows


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def other_table(folder, rounds):
    megabytes = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, folder / "long.mp4"])
    video = framesift.Video(folder / "480p.mp4")
    framesift.select(video, k=8)
    jobs = {
        "Sift on 10 s of 480p": partial(framesift.select, folder / "short" / "0.mp4"),
        "Another K (16) on the scanned 5 min": partial(framesift.select, video, k=16),
    }
    times = [[name, f"{1000 * s:.0f} ms"] for name, s in medians(jobs, rounds).items()]
    return [["", ""], ["Sift's peak memory on 20 min of 480p", f"{int(megabytes)} MB"], *times]


TABLES = {
    "scan": scan_table,
    "pictures": pictures_table,
    "many": many_videos_table,
    "other": other_table,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    make_files(find_videos(arguments.clips), arguments.folder)
    for name in arguments.tables:
        rows = TABLES[name](arguments.folder, arguments.rounds)
        print(markdown_table(rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
