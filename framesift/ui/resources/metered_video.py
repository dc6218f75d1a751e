"""A `Video` whose scan and outline count against the server's memory, whoever asks for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...analysis import Video
from ...analysis.outline import Outline
from ...analysis.scan import Scan
from ...backbones import Embedder
from . import costs
from .metering import MeteredSource
from .pool import ResourcePool


class MeteredVideo(Video):
    """Reserves an estimate while it works either out, and then measures what it keeps.

    Both raise an OverCapacityError if the server has too little memory left.

    Attributes:
        kept_bytes: All that it holds, but for networks' features.
    """

    def __init__(self, path: Path, embedder: Embedder, pool: ResourcePool) -> None:
        super().__init__(path, embedder=embedder, limits=pool.limits.for_video)
        self.source = MeteredSource(self.source, pool)
        self.kept_bytes = 0
        self._pool = pool

    def scan(self) -> Scan:
        if self._scan is not None:
            return self._scan
        with self._metering(costs.scanning(self.header.frames or 0, self.header.seconds or 0)):
            return super().scan()

    def outline(self) -> Outline:
        if self._outline is not None:
            return self._outline
        self.scan()
        with self._metering(costs.outlining(len(self.timeline), self.timeline.duration)):
            return super().outline()

    @contextmanager
    def _metering(self, estimate: int) -> Iterator[None]:
        with self._pool.reserving_memory(estimate):
            try:
                yield
            finally:  # work that is stopped may keep a part
                self.kept_bytes = costs.bytes_held(self, apart_from=[self._pool, self._stores])
