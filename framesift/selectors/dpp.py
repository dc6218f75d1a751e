"""Greedy determinantal selection: frames that are like the query and unlike each other."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Video
from ..backbones import SIGLIP, Features
from ..progress import report
from .base import Choice, Curve, Pick, Sampler
from .scores import RELEVANCE, Scores, candidate_frames, rank_reason, rescale, top

NO_GAIN = 1e-6


@dataclass(frozen=True, kw_only=True)
class DPP(Sampler):
    """The first stage of LDDR, on a frame a second."""

    name = "dpp"
    title = "DPP"
    description = (
        "Takes frames that are like the question and unlike each other. "
        "It looks at one frame a second, so it catches what is briefer only by luck."
    )
    source = "The first stage of LDDR, arXiv 2605.11477"

    backbone: str = SIGLIP
    query: str = ""

    def frames_to_embed(self, video: Video, k: int) -> int:
        return len(candidate_frames(video.timeline, k))

    def choose(self, video: Video, k: int) -> Choice:
        frames = candidate_frames(video.timeline, k)
        relevance = video.relevance(self.backbone, self.query, frames)
        places = greedy_dpp(video.features(self.backbone, frames), relevance, k)
        picks = [Pick(int(frames[p]), rank_reason(relevance, p), "relevant") for p in places]
        return Choice(picks, Curve(RELEVANCE, frames, relevance))


def greedy_dpp(features: Features, relevance: Scores, count: int) -> list[int]:
    """Return `count` places, each the one that most raises the determinant of the kernel.

    With relevance rescaled to weights w from 0 to 1, the kernel is w[i] w[j] cos(i, j). Adding a
    candidate multiplies the determinant by its gain: the squared length of what is left of its
    weighted vector, once the directions of those taken are removed. After a first pick, one with
    w = 0.9 and a cosine of 0.95 with it gains 0.81 x (1 - 0.95^2) = 0.08, and loses to one with
    w = 0.5 and a cosine of 0.6, which gains 0.16. Once no gain is left, the weights decide.
    """
    weights = rescale(relevance)
    vectors = features.astype(np.float64) * weights[:, None]
    gains = np.einsum("ij,ij->i", vectors, vectors)
    directions = np.zeros((min(count, vectors.shape[1]), vectors.shape[1]))
    places: list[int] = []
    while len(places) < len(directions) and gains.max() > NO_GAIN:
        report("Choosing", len(places), count)
        place = int(gains.argmax())
        earlier = directions[: len(places)]
        left = vectors[place] - earlier.T @ (earlier @ vectors[place])
        directions[len(places)] = left / np.linalg.norm(left)
        gains -= (vectors @ directions[len(places)]) ** 2
        gains[place] = 0
        places.append(place)
    by_weight = top(weights, len(weights))
    rest = by_weight[~np.isin(by_weight, places)]
    return [*places, *rest[: count - len(places)].tolist()]
