"""One backbone's pass over one video."""

from contextlib import closing

import numpy as np

from ..backbones import NETWORKS, Embedder, Features, input_size
from ..batches import batches_ahead
from ..progress import report
from ..video import Indices, Source


class FeatureStore:
    """The frames embedded so far. A stopped pass keeps its work, and rates share their frames."""

    def __init__(self, backbone: str, frames: int) -> None:
        self.backbone = backbone
        self.known = np.zeros(frames, bool)
        self.vectors: Features = np.zeros((frames, 0), np.float32)

    def put(self, indices: Indices, vectors: Features) -> None:
        if not self.known.any():  # rows of zeros take no memory until they are written
            self.vectors = np.zeros((len(self.known), vectors.shape[1]), np.float32)
        self.vectors[indices] = vectors
        self.known[indices] = True

    def embed_missing(self, indices: Indices, source: Source, embedder: Embedder) -> None:
        """Embed those of `indices` that are not known, decoding one batch ahead."""
        missing = np.unique(indices[~self.known[indices]])
        listed = NETWORKS.get(self.backbone)
        stage = f"Running {listed.title if listed else self.backbone}"
        done = 0
        report(stage, done, len(missing))
        size = input_size(self.backbone)
        pictures = (frame.pixels(size) for frame in source.frames_at(missing))
        step = embedder.batch_frames(size)
        batches = batches_ahead(pictures, step, lambda: report(stage, done, len(missing)))
        with closing(batches):
            for batch in batches:
                vectors = embedder.embed(self.backbone, np.stack(batch))
                self.put(missing[done : done + len(batch)], vectors)
                done += len(batch)
                report(stage, done, len(missing))
