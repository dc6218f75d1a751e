"""BOLT (Liu et al., 2025): inverse transform sampling of each frame's likeness to the query."""

from dataclasses import dataclass

from ..analysis import Video
from ..backbones import SIGLIP
from .base import Choice, Curve, Pick, Sampler, option
from .scores import RELEVANCE, candidate_frames, inverse_cdf_sample, rank_reason, rescale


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
        places = inverse_cdf_sample(rescale(relevance) ** self.power, k)
        picks = [Pick(int(frames[p]), rank_reason(relevance, p), "relevant") for p in places]
        return Choice(picks, Curve(RELEVANCE, frames, relevance))
