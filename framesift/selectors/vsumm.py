"""VSUMM (de Avila et al., 2011), as section 4.2 of the InfoShot paper uses it."""

import heapq
import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..analysis import Video
from ..backbones import HSV, Features
from ..video import Indices
from ..waiting import run_stoppably
from .base import Choice, Curve, Needs, Pick, Sampler, option

ROUNDS = 25
STEPS_PER_ROUND = 4  # few, because a round that is stopped runs to its end in the background
MIN_IMPROVEMENT = 1e-4
MAX_CENTRES = 512  # of one run of k-means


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
    revision = 2

    seed: int = option(0, "Seed of the clustering", 0, 1_000_000)

    @property
    def needs(self) -> Needs:
        return Needs(scan=True)

    def choose(self, video: Video, k: int) -> Choice:
        histograms = video.features(HSV)
        groups, centres = cluster(histograms, k, self.seed)
        distances = np.linalg.norm(histograms - centres[groups], axis=1)
        nearest_first = np.argsort(distances, kind="stable")
        # In that order, a group's first member is the one nearest its centre.
        _, firsts, sizes = np.unique(groups[nearest_first], return_index=True, return_counts=True)
        picks = []
        for index, size in zip(nearest_first[firsts].tolist(), sizes, strict=True):
            reason = f"typical of {size} like frames" if size > 1 else "unlike the rest"
            picks.append(Pick(index, reason, "centre"))
        curve = Curve("distance from its group's centre", np.arange(len(groups)), distances)
        return Choice(picks, curve)


def cluster(vectors: Features, count: int, seed: int) -> tuple[Indices, Features]:
    """Return each row's group and the groups' centres. No group is empty.

    k-means compares each row with each centre, which is quadratic when the count grows with the
    length. So beyond `MAX_CENTRES` it finds that many groups, and then divides each of them.
    """
    if count <= MAX_CENTRES or count == len(vectors):
        return kmeans(vectors, count, seed)

    coarse_groups, coarse_centres = kmeans(vectors, MAX_CENTRES, seed)
    squared_distances = np.square(vectors - coarse_centres[coarse_groups]).sum(axis=1)
    errors = np.bincount(coarse_groups, squared_distances)
    shares = share_out(count, errors.tolist(), np.bincount(coarse_groups).tolist())

    groups = np.empty(len(vectors), np.int64)
    centres: list[Features] = []
    for coarse_group, share in enumerate(shares):
        members = np.flatnonzero(coarse_groups == coarse_group)
        # A group that is due too many centres, as a long still scene can be, is cut by time.
        runs = math.ceil(share / MAX_CENTRES)
        for number, rows in enumerate(np.array_split(members, runs)):
            run_share = share // runs + (number < share % runs)
            run_groups, run_centres = kmeans(vectors[rows], run_share, seed)
            groups[rows] = len(centres) + run_groups
            centres.extend(run_centres)
    return groups, np.array(centres)


def share_out(count: int, errors: list[float], sizes: list[int]) -> list[int]:
    """Give each group one centre, and each further one to the group whose error it lowers most.

    With n centres a group is taken to keep 1/n of its error, so errors of 9 and 2 share 6 centres
    as 4 and 2. No group gets more centres than it has rows.
    """

    def gain(group: int) -> float:
        return errors[group] / shares[group] - errors[group] / (shares[group] + 1)

    shares = [1] * len(sizes)
    neediest = [(-gain(group), group) for group, size in enumerate(sizes) if size > 1]
    heapq.heapify(neediest)
    for _ in range(count - len(shares)):
        _, group = heapq.heappop(neediest)
        shares[group] += 1
        if shares[group] < sizes[group]:
            heapq.heappush(neediest, (-gain(group), group))
    return shares


def kmeans(vectors: Features, count: int, seed: int) -> tuple[Indices, Features]:
    """Run Lloyd's algorithm from a k-means++ start, in rounds, until it hardly improves."""
    if count == len(vectors):
        return np.arange(count), vectors
    groups: Any = None
    last_error = math.inf
    for _ in range(ROUNDS):
        one_round = partial(_kmeans_round, vectors, count, groups, seed)
        error, groups, centres = run_stoppably(one_round, "Clustering")
        if error >= last_error * (1 - MIN_IMPROVEMENT):
            break
        last_error = error
    return np.ravel(groups), np.asarray(centres, np.float32)


def _kmeans_round(vectors: Features, count: int, groups: Any, seed: int) -> tuple[float, Any, Any]:
    """Return the squared error, the groups and the centres. OpenCV leaves no group empty."""
    cv2.setRNGSeed(seed)  # this thread's alone
    start = cv2.KMEANS_PP_CENTERS if groups is None else cv2.KMEANS_USE_INITIAL_LABELS
    steps = cv2.TERM_CRITERIA_MAX_ITER, STEPS_PER_ROUND, 0
    return cv2.kmeans(vectors, count, groups, steps, 1, start)
