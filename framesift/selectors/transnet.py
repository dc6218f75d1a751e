"""The frames that TransNet V2 is surest are transitions, as the InfoShot paper uses it."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Video
from ..backbones import TRANSNET
from .base import Choice, Curve, Needs, Pick, Sampler
from .scores import sigmoid, top


@dataclass(frozen=True, kw_only=True)
class TransNet(Sampler):
    """The K highest transition scores, however close together they lie."""

    name = "transnet"
    title = "TransNet"
    description = (
        "Takes the frames at which a neural network sees one shot give way to another. "
        "They bunch at the cuts, and leave the shots themselves unseen."
    )
    source = "Soucek and Lokoc, TransNet V2, 2020"

    @property
    def needs(self) -> Needs:
        return Needs(network=TRANSNET)

    def frames_to_embed(self, video: Video, k: int) -> int:
        return len(video.timeline)

    def choose(self, video: Video, k: int) -> Choice:
        odds = video.transitions()
        in_transition = odds > 0
        picks = [
            Pick(index, "shot transition", "transition")
            if in_transition[index]
            else Pick(index, "faint sign of a transition", "possible")
            for index in top(odds, k).tolist()
        ]
        # A shot starts on the first frame after a transition.
        starts = np.flatnonzero(in_transition[:-1] & ~in_transition[1:]) + 1
        curve = Curve("chance of a transition", np.arange(len(odds)), sigmoid(odds))
        return Choice(picks, curve, [0, *starts.tolist()])
