"""VSUMM (de Avila et al., 2011), as section 4.2 of the InfoShot paper uses it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..analysis import Video
from ..backbones import HSV, Features
from ..progress import report
from ..video import Indices
from .base import Choice, Curve, Pick, Sampler, option

ROUNDS, STEPS_PER_ROUND = 25, 4  # of Lloyd's algorithm; it can be stopped between rounds


@dataclass(frozen=True, kw_only=True)
class VSumm(Sampler):
    """k-means on every frame's colour histogram, and the frame nearest each centre."""

    name = "vsumm"
    title = "VSUMM"
    description = (
        "Groups the frames by their colours and takes the most typical of each group. "
        "It needs no neural network, and misses what changes the colours little."
    )
    source = "de Avila et al., VSUMM, 2011"

    seed: int = option(0, "Seed of the clustering", 0, 1_000_000)

    @property
    def uses_scan(self) -> bool:
        return True

    def choose(self, video: Video, k: int) -> Choice:
        histograms = video.features(HSV)
        groups, centres = cluster(histograms, k, self.seed)
        distances = np.linalg.norm(histograms - centres[groups], axis=1)
        nearest_first = np.argsort(distances, kind="stable")
        _, firsts, sizes = np.unique(groups[nearest_first], return_index=True, return_counts=True)
        picks = [
            Pick(
                index, f"typical of {size} like frames" if size > 1 else "unlike the rest", "centre"
            )
            for index, size in zip(nearest_first[firsts].tolist(), sizes, strict=True)
        ]
        curve = Curve("distance from its group's centre", np.arange(len(groups)), distances)
        return Choice(picks, curve)


def cluster(vectors: Features, count: int, seed: int) -> tuple[Indices, Features]:
    """Return each row's group and the groups' centres. OpenCV leaves no group empty."""
    if count == len(vectors):
        return np.arange(count), vectors
    cv2.setRNGSeed(seed)  # this thread's alone
    groups: Any = None
    spread = np.inf
    for _ in range(ROUNDS):
        report("Clustering", 0, None)
        start = cv2.KMEANS_PP_CENTERS if groups is None else cv2.KMEANS_USE_INITIAL_LABELS
        steps = cv2.TERM_CRITERIA_MAX_ITER, STEPS_PER_ROUND, 0
        before, (spread, groups, centres) = (
            spread,
            cv2.kmeans(vectors, count, groups, steps, 1, start),
        )
        if spread >= before * (1 - 1e-4):
            break
    return groups.ravel(), np.asarray(centres, np.float32)
