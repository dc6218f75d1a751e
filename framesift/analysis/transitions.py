"""TransNet's pass over one video. Unlike a backbone, it sees each frame among its neighbours."""

import math
import time
from collections.abc import Generator
from contextlib import closing
from itertools import islice

import numpy as np

from ..backbones import NETWORKS, TRANSNET, TRANSNET_WINDOW, Embedder
from ..batches import batches_ahead
from ..progress import report
from ..video import Pixels, Source
from .features import FeatureStore

STRIDE = TRANSNET_WINDOW // 2  # the frames that one window scores
CONTEXT = TRANSNET_WINDOW // 4  # the frames that it sees on each side of those
SMALL_BATCH_FRAMES = 500  # means a CPU, which gets one window at a time so that it can stop soon


def score_transitions(store: FeatureStore, source: Source, embedder: Embedder) -> None:
    """Fill the store with each frame's log-odds, going on from where an earlier pass stopped."""
    total = len(store.known)
    done = int(store.known.sum())
    if done == total:
        return
    stage = f"Running {NETWORKS[TRANSNET].title}"
    report(stage, done, total)

    started = time.perf_counter()
    pictures = _padded_pictures(source, done, total)
    overlap = list(islice(pictures, STRIDE))  # each call starts with the end of the one before
    batches = batches_ahead(pictures, _scores_a_call(embedder), lambda: report(stage, done, total))
    with closing(batches):
        for batch in batches:
            scores = embedder.embed(TRANSNET, np.stack(overlap + batch))[: total - done]
            ended = time.perf_counter()
            store.put(done + np.arange(len(scores)), scores, ended - started)
            started = ended
            overlap = batch[-STRIDE:]
            done += len(scores)
            report(stage, done, total)


def _padded_pictures(source: Source, start: int, total: int) -> Generator[Pixels]:
    """Yield what the windows see, repeating the first and last frames where they overhang.

    Scoring 120 frames from 0 takes three windows, which see frames -25 to 174. So frame 0 comes
    26 times, and frame 119 comes 56 times.
    """
    end = math.ceil(total / STRIDE) * STRIDE
    wanted = np.arange(start - CONTEXT, end + CONTEXT).clip(0, total - 1)
    indices, repeats = np.unique(wanted, return_counts=True)
    for frame, count in zip(source.frames_at(indices), repeats, strict=True):
        yield from [frame.pixels(NETWORKS[TRANSNET].size)] * count


def _scores_a_call(embedder: Embedder) -> int:
    """A call with room for 620 frames takes 600, of which 50 are context, and scores 550."""
    room = embedder.batch_frames(NETWORKS[TRANSNET].size)
    if room < SMALL_BATCH_FRAMES:
        return STRIDE
    return (room // STRIDE - 1) * STRIDE
