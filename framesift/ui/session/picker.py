"""Running samplers on one open video, and keeping count of what their networks cost."""

from dataclasses import asdict

import numpy as np

from ...analysis import Video
from ...selection import Budget, Selection, select
from ...selectors import Sampler
from ..resources import costs
from ..resources.pool import ResourcePool


class Picker:
    """The page's only way to `select`.

    Attributes:
        approved_networks: Those that the visitor has agreed to run, whatever they cost.
    """

    def __init__(self, video: Video, pool: ResourcePool) -> None:
        self.approved_networks: set[str] = set()
        self._video = video
        self._pool = pool
        self._feature_bytes: dict[str, int] = {}
        # A network and a number of frames. Samplers that want as many want the same even ones.
        self._passes_made: set[tuple[str, int]] = set()

    @property
    def feature_bytes(self) -> int:
        """The memory of all the features, as measured after each pass."""
        return sum(self._feature_bytes.copy().values())  # another row may be adding a network

    def frames_missing(self, sampler: Sampler, budget: Budget) -> int:
        """Return about the most frames that a sampler has yet to send through its network."""
        network = sampler.needs.network
        if network is None:
            return 0
        wanted = self._frames_wanted(sampler, budget)
        if (network, wanted) in self._passes_made and wanted < len(self._video.timeline):
            return 0
        unknown = np.count_nonzero(~self._video.feature_store(network).known)
        return min(wanted, int(unknown))

    def select(self, sampler: Sampler, budget: Budget) -> Selection:
        """Pick frames, once `Clip.wait_until_ready_for` the sampler has returned.

        Raises:
            OverCapacityError: The server has too little memory left.
            ModelError: The sampler's network failed.
        """
        network = sampler.needs.network
        with self._pool.reserving_memory(self._memory_needed(sampler, budget)):
            try:
                selection = select(self._video, **asdict(budget), sampler=sampler)
            finally:
                if network:  # a pass that is stopped keeps its features too
                    self._measure_features(network)
        if network:
            self._passes_made.add((network, self._frames_wanted(sampler, budget)))
        return selection

    def _frames_wanted(self, sampler: Sampler, budget: Budget) -> int:
        return sampler.frames_to_embed(self._video, budget.frames_in(self._video.timeline))

    def _memory_needed(self, sampler: Sampler, budget: Budget) -> int:
        timeline = self._video.timeline
        size = 0
        if sampler.needs.scan:
            size += len(timeline) * costs.PICKING_BYTES_PER_FRAME
        if sampler.needs.outline:
            size += costs.ranking(len(timeline), timeline.duration)
        if sampler.needs.network:
            missing = self.frames_missing(sampler, budget)
            size += costs.embedding(
                sampler.needs.network, missing, self._video.embedder.batch_bytes
            )
        return size

    def _measure_features(self, network: str) -> None:
        store = self._video.feature_store(network)
        known = np.flatnonzero(store.known)
        self._feature_bytes[network] = len(known) * store.get(known[:1]).nbytes
