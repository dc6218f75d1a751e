"""BOLT (Liu et al., 2025): inverse transform sampling of each frame's likeness to the query."""

from dataclasses import dataclass

from ..analysis import Video
from ..backbones import SIGLIP
from .base import Choice, Curve, Pick, Sampler, option
from .scores import RELEVANCE, candidate_frames, inverse_cdf_sample, rescale


@dataclass(frozen=True, kw_only=True)
class Bolt(Sampler):
    """Unlike the released code, it never repeats a frame, and it reaches both ends of the video."""

    name = "bolt"
    title = "BOLT"
    description = (
        "Packs its frames closest where the video is most like the question. "
        "It looks at one frame a second, so it catches what is briefer only by luck."
    )
    source = "Liu et al., BOLT, CVPR 2025"

    backbone: str = SIGLIP
    query: str = ""
    power: float = option(3.0, "How strongly the highest scores draw the picks", 0.0, 20.0)

    def frames_to_embed(self, video: Video, k: int) -> int:
        return len(candidate_frames(video.timeline, k))

    def choose(self, video: Video, k: int) -> Choice:
        frames = candidate_frames(video.timeline, k)
        relevance = video.relevance(self.backbone, self.query, frames)
        # Some frame is always the most like the query, even if what it names is absent. So a
        # reason gives a rank, and claims no match.
        picks = []
        for place in inverse_cdf_sample(rescale(relevance) ** self.power, k):
            rank = 1 + int((relevance > relevance[place]).sum())
            reason = f"ranks {rank} of {len(frames)} in {RELEVANCE}"
            picks.append(Pick(int(frames[place]), reason, "relevant"))
        return Choice(picks, Curve(RELEVANCE, frames, relevance))
