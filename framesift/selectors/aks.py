"""AKS (Tang et al., 2025): halve the video until each part has a clear peak, and take the peaks."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis import Video
from ..backbones import SIGLIP
from .base import Choice, Curve, Pick, Sampler, option
from .scores import RELEVANCE, Scores, candidate_frames, rescale, top


@dataclass(frozen=True, kw_only=True)
class AKS(Sampler):
    """Unlike the released code, it hands the budget down the tree, so that any K is spent whole."""

    name = "aks"
    title = "AKS"
    description = (
        "Takes the frames most like the question, and spreads out where none stands out. "
        "It looks at one frame a second, so it catches what is briefer only by luck."
    )
    source = "Tang et al., Adaptive Keyframe Sampling for Long Video Understanding, CVPR 2025"

    backbone: str = SIGLIP
    query: str = ""
    threshold: float = option(
        0.2, "How far a part's best must stand out to end the halving", 0.0, 1.0
    )
    max_depth: int = option(5, "Most times that the video is halved", 0, 20)

    def frames_to_embed(self, video: Video, k: int) -> int:
        return len(candidate_frames(video.timeline, k))

    def choose(self, video: Video, k: int) -> Choice:
        frames = candidate_frames(video.timeline, k)
        relevance = video.relevance(self.backbone, self.query, frames)
        picks = [
            Pick(int(frames[place]), reason(depth), "relevant")
            for place, depth in self.peaks(rescale(relevance), k)
        ]
        return Choice(picks, Curve(RELEVANCE, frames, relevance))

    def peaks(
        self, scores: Scores, budget: int, start: int = 0, depth: int = 0
    ) -> Iterator[tuple[int, int]]:
        """Yield the places of `budget` picks, each with the depth of its leaf.

        With nine scores that are all alike, three picks go as one to places 0-3 and two to 4-8,
        and those two as one to 4-5 and one to 6-8.

        Args:
            scores: Those of one part of the video.
            budget: The picks that this part is due.
            start: The place of its first score in the whole video.
            depth: How many halvings made it.
        """
        best = top(scores, budget)
        peakiness = scores[best].mean() - scores.mean()
        if budget == 1 or depth == self.max_depth or peakiness > self.threshold:
            yield from ((start + int(place), depth) for place in best)
        else:  # the later half is the longer, so it can always hold the odd pick
            cut = len(scores) // 2
            share = budget // 2
            yield from self.peaks(scores[:cut], share, start, depth + 1)
            yield from self.peaks(scores[cut:], budget - share, start + cut, depth + 1)


def reason(depth: int) -> str:
    """Claim no match: some frames are the most like the query, even if what it names is absent."""
    part = f"its 1/{2**depth} of the video" if depth else "the video"
    return f"among the most like the query in {part}"
