"""TransNet's pass over one video. Unlike a backbone, it sees each frame among its neighbours."""

from contextlib import closing
from itertools import islice

import numpy as np

from ..backbones import NETWORKS, TRANSNET, TRANSNET_WINDOW, Embedder
from ..batches import batches_ahead
from ..progress import report
from ..video import Source
from .features import FeatureStore

STRIDE, CONTEXT = TRANSNET_WINDOW // 2, TRANSNET_WINDOW // 4
SMALL_BATCH_FRAMES = 500  # means a CPU, which gets one window at a time so that it can stop soon


def score_transitions(store: FeatureStore, source: Source, embedder: Embedder) -> None:
    """Fill the store with each frame's log-odds, going on from where an earlier pass stopped."""
    network, total, done = NETWORKS[TRANSNET], len(store.known), int(store.known.sum())
    if done == total:
        return
    report(stage := f"Running {network.title}", done, total)
    # The first and last frames are repeated, to fill the windows that overhang the video.
    wanted = np.arange(done - CONTEXT, total + -total % STRIDE + CONTEXT).clip(0, total - 1)
    indices, repeats = np.unique(wanted, return_counts=True)
    frames = (frame.pixels(network.size) for frame in source.frames_at(indices))
    pictures = (
        same for frame, times in zip(frames, repeats, strict=True) for same in [frame] * times
    )

    room = embedder.batch_frames(network.size)
    step = STRIDE if room < SMALL_BATCH_FRAMES else (room // STRIDE - 1) * STRIDE
    overlap = list(islice(pictures, STRIDE))
    with closing(batches_ahead(pictures, step, lambda: report(stage, done, total))) as batches:
        for batch in batches:
            scores = embedder.embed(TRANSNET, np.stack(overlap + batch))[: total - done]
            store.put(done + np.arange(len(scores)), scores)
            overlap, done = batch[-STRIDE:], done + len(scores)
            report(stage, done, total)
