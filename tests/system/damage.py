"""Damage copies of the test videos. Each must give a valid selection or a VideoError.

    python -m tests.system.damage [--copies 1000] [--seed 0] [--keep FOLDER]

Each copy is tried without limits and with them, in a process of its own. Needs Linux.
"""

import argparse
import json
import multiprocessing
import random
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

import framesift
from framesift.video import NO_LIMITS, VideoFile, VideoLimits
from tests.support.barcode import AWKWARD, PLAYABLE
from tests.support.transcoding import OTHER_FORMATS, transcode

K = 8
CAP_CPU_SECONDS, CAP_MEGABYTES = 30, 1024
HANG_SECONDS = 300  # by the clock, which a busy machine stretches
LIMITS = {"Without limits": NO_LIMITS, "With limits": VideoLimits(3600, 4096 * 2304, 250_000)}
READ, READ_WITH_WARNING, REFUSED = GOOD = "Read", "Read, damage reported", "VideoError"


def flip_bits(data, rng):
    for _ in range(rng.choice([1, 4, 16, 256])):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)


def near_an_end(data, rng):
    """Return a place where headers and indexes lie."""
    depth = rng.randrange(min(rng.choice([128, 1024, 2048]), len(data)))
    return rng.choice([depth, depth, len(data) - 1 - depth])


def scramble_header(data, rng):
    for _ in range(rng.choice([1, 4, 16])):
        data[near_an_end(data, rng)] = rng.randrange(256)


def write_extreme_numbers(data, rng):
    for _ in range(rng.choice([1, 4, 8])):
        number = rng.choice([0, 1, 0x3FFF, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
        at = near_an_end(data, rng)
        data[at : at + 4] = number.to_bytes(4, rng.choice(["big", "little"]))


def some_span(data, rng):
    start = rng.randrange(len(data))
    return slice(start, start + rng.choice([7, 188, 512, 4096, len(data) // 4]))


def zero_a_span(data, rng):
    span = some_span(data, rng)
    data[span] = bytes(len(data[span]))


def overwrite_with_noise(data, rng):
    span = some_span(data, rng)
    data[span] = rng.randbytes(len(data[span]))


def drop_a_span(data, rng):
    del data[some_span(data, rng)]


def repeat_a_span(data, rng):
    at = rng.randrange(len(data))
    data[at:at] = data[some_span(data, rng)] * rng.choice([1, 8])


def cut_off_the_end(data, rng):
    del data[rng.randrange(len(data)) :]


def cut_off_the_start(data, rng):
    del data[: rng.randrange(len(data) // 2)]


def splice_in_another_video(data, rng):
    other = (AWKWARD / rng.choice(PLAYABLE)).read_bytes()
    data[some_span(data, rng)] = other[some_span(other, rng)]


DAMAGE = [
    flip_bits,
    scramble_header,
    write_extreme_numbers,
    zero_a_span,
    overwrite_with_noise,
    drop_a_span,
    repeat_a_span,
    cut_off_the_end,
    cut_off_the_start,
    splice_in_another_video,
]


def make_originals(folder):
    return [AWKWARD / name for name in PLAYABLE] + [
        transcode(folder / f"{codec}.{container}", container, codec, **options)
        for container, codec, options in OTHER_FORMATS
    ]


def make_copy(originals, seed, number, folder):
    """Return a damaged copy and its original."""
    rng = random.Random(f"{seed}/{number}")
    original, damage = rng.choice(originals), DAMAGE[number % len(DAMAGE)]
    data = bytearray(original.read_bytes())
    damage(data, rng)
    path = folder / f"{number}-{damage.__name__}-{original.name}"
    path.write_bytes(data)
    return path, original


def use(path, original, limits):
    """Select and fetch frames, check them against a plain reading, and say how it went."""
    try:
        video = framesift.Video(path, limits=limits)
        picks = framesift.select(video, k=K)
        images = dict(zip(picks.indices, picks.images(), strict=True))
    except framesift.VideoError as error:
        assert str(error).startswith(f"{path.name}: ")
        assert "has changed" not in str(error)
        return REFUSED
    timeline = video.timeline
    assert picks.indices == sorted(images) and len(picks) == min(K, len(timeline))
    assert timeline.times[0] == 0 and (np.diff(timeline.edges) >= 0).all()
    json.dumps(picks.to_dict(), allow_nan=False)
    for index, frame in enumerate(video.source.frames()):
        if index in images and not np.array_equal(images[index], pixels := frame.pixels()):
            # Only a damaged frame may differ: FFmpeg patches one up with whatever is at hand.
            assert images[index].size == frame.size
            intact = (np.array_equal(pixels, f.pixels()) for f in VideoFile(original).frames())
            assert timeline.damaged_times or not any(intact)
    return READ_WITH_WARNING if timeline.damaged_times else READ


def _use_and_send(path, original, limits, pipe):
    # Far above the cap, or FFmpeg would turn a failed allocation into a tidy error.
    resource.setrlimit(resource.RLIMIT_DATA, (6 * CAP_MEGABYTES * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_SECONDS, CAP_CPU_SECONDS + 1))
    try:
        outcome = use(path, original, limits)
    except Exception:
        traceback.print_exc()
        outcome = "Wrong result or another error"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    pipe.send(outcome if megabytes <= CAP_MEGABYTES else f"Over {CAP_MEGABYTES} MB")


def use_under_caps(path, original, limits):
    context = multiprocessing.get_context("fork")
    outcomes, pipe = context.Pipe(duplex=False)
    process = context.Process(target=_use_and_send, args=(path, original, limits, pipe))
    process.start()
    process.join(HANG_SECONDS)
    if process.is_alive():
        process.kill()
        return "Hang"
    if process.exitcode == -signal.SIGXCPU:
        return f"Over {CAP_CPU_SECONDS} s of CPU"
    return "Crash" if process.exitcode else outcomes.recv()


def try_copy(originals, seed, folder, keep, number):
    path, original = make_copy(originals, seed, number, folder)
    outcomes = {column: use_under_caps(path, original, limits) for column, limits in LIMITS.items()}
    if set(outcomes.values()) - set(GOOD):
        print(path.name, outcomes, file=sys.stderr)
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, keep)
    path.unlink()
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--copies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the copies that fail")
    args = parser.parse_args()

    counts = {column: Counter() for column in LIMITS}
    with tempfile.TemporaryDirectory() as folder:
        originals = make_originals(Path(folder))
        trial = partial(try_copy, originals, args.seed, Path(folder), args.keep)
        with ProcessPoolExecutor() as pool:
            for outcomes in tqdm(pool.map(trial, range(args.copies)), total=args.copies):
                for column, outcome in outcomes.items():
                    counts[column][outcome] += 1

    failures = sorted(set().union(*counts.values()) - set(GOOD))
    print(
        f"{args.copies:,} copies of {len(originals)} videos, with {len(DAMAGE)} kinds of damage\n"
    )
    print("| Outcome |", " | ".join(counts), "|\n|---|---|---|")
    for outcome in (
        *GOOD,
        *(failures or [f"Anything else, or over {CAP_CPU_SECONDS} s of CPU or {CAP_MEGABYTES} MB"]),
    ):
        print(f"| {outcome} |", " | ".join(str(c[outcome]) for c in counts.values()), "|")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
