"""One backbone's pass over one video."""

import time
from contextlib import closing

import numpy as np

from ..backbones import NETWORKS, Embedder, Features, input_size
from ..batches import batches_ahead
from ..progress import report
from ..video import Indices, Source


class FeatureStore:
    """A network's output for each frame that it has seen.

    A stopped pass keeps its work, and passes at different rates share their frames.

    Attributes:
        known: Which frames it holds.
        seconds: What each took to read and embed: its share of its batch's time.
    """

    def __init__(self, network: str, frames: int) -> None:
        self.network = network
        self.known = np.zeros(frames, bool)
        self.seconds = np.zeros(frames, np.float32)
        # Rows are filled from the top, as memory is taken only where an array has been written.
        self._vectors: Features = np.zeros((frames, 0), np.float32)
        self._row_of_frame = np.zeros(frames, np.intp)

    def put(self, indices: Indices, vectors: Features, seconds: float = 0) -> None:
        """Keep the vectors of those frames that are not yet known. All took `seconds` to make."""
        is_new = ~self.known[indices]
        filled = np.count_nonzero(self.known)
        if not filled:
            self._vectors = np.empty((len(self.known), vectors.shape[1]), np.float32)
        rows = filled + np.arange(np.count_nonzero(is_new))
        self._vectors[rows] = vectors[is_new]
        self._row_of_frame[indices[is_new]] = rows
        self.seconds[indices[is_new]] = seconds / max(len(indices), 1)
        self.known[indices] = True

    def get(self, indices: Indices) -> Features:
        """Return known frames' vectors. Those of a whole pass are not copied."""
        rows = self._row_of_frame[indices]
        is_whole = len(rows) == len(self.known) and (np.diff(rows) == 1).all()
        if not is_whole:
            return self._vectors[rows]
        shared = self._vectors.view()
        shared.flags.writeable = False  # or a caller's arithmetic would change later picks
        return shared

    def embed_missing(self, indices: Indices, source: Source, embedder: Embedder) -> None:
        """Embed those of `indices` that are not known, decoding one batch ahead."""
        missing = np.unique(indices[~self.known[indices]])
        listed = NETWORKS.get(self.network)
        stage = f"Running {listed.title if listed else self.network}"
        done = 0
        report(stage, done, len(missing))
        size = input_size(self.network)
        pictures = (frame.pixels(size) for frame in source.frames_at(missing))
        step = embedder.batch_frames(size)
        batches = batches_ahead(pictures, step, lambda: report(stage, done, len(missing)))
        started = time.perf_counter()
        with closing(batches):
            for batch in batches:
                vectors = embedder.embed(self.network, np.stack(batch))
                ended = time.perf_counter()
                self.put(missing[done : done + len(batch)], vectors, ended - started)
                started = ended
                done += len(batch)
                report(stage, done, len(missing))
