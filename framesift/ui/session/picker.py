"""Running samplers on one open video, and keeping count of what their networks cost."""

from dataclasses import asdict

import numpy as np

from ...budget import Budget
from ...comparison.contents import Contents
from ...events import find_events
from ...selection import Selection, select
from ...selectors import Needs, Sampler
from ...video import TimeRange
from ..resources import costs
from ..resources.metered_video import MeteredVideo
from ..resources.pool import ResourcePool

EVENTS_NEED = Needs(scan=True, outline=True)


class Picker:
    """The page's only way to `select` and `find_events`.

    Attributes:
        approved_networks: Those that the visitor has agreed to run, whatever they cost.
    """

    def __init__(self, video: MeteredVideo, pool: ResourcePool) -> None:
        self.approved_networks: set[str] = set()
        self._video = video
        self._pool = pool
        self._feature_bytes: dict[str, int] = {}
        # By network, range and count. Samplers that want as many frames want the same even ones.
        self._passes_made: set[tuple[str, TimeRange, int]] = set()

    @property
    def feature_bytes(self) -> int:
        """The memory of all the features, as measured after each pass."""
        return sum(self._feature_bytes.copy().values())  # another row may be adding a network

    def frames_missing(self, sampler: Sampler, budget: Budget, time_range: TimeRange) -> int:
        """Return about the most frames that a sampler has yet to send through its network."""
        network = sampler.needs.network
        if network is None:
            return 0
        wanted = self._frames_wanted(sampler, budget, time_range)
        known = self._video.part(time_range).frames_known(network)
        if (network, time_range, wanted) in self._passes_made and wanted < len(known):
            return 0
        return min(wanted, int(np.count_nonzero(~known)))

    def select(self, sampler: Sampler, budget: Budget, time_range: TimeRange) -> Selection:
        """Pick frames, once `Clip.wait_until_ready_for` the sampler has returned.

        Raises:
            OverCapacityError: The server has too little memory left.
            ModelError: The sampler's network failed.
        """
        network = sampler.needs.network
        if not time_range.is_whole:
            self._video.read_part(time_range, sampler.needs)
        with self._pool.reserving_memory(self._memory_needed(sampler, budget, time_range)):
            try:
                selection = select(
                    self._video, **asdict(budget), **asdict(time_range), sampler=sampler
                )
            finally:
                if network:  # a pass that is stopped keeps its features too
                    self._measure_features(network)
        if network:
            wanted = self._frames_wanted(sampler, budget, time_range)
            self._passes_made.add((network, time_range, wanted))
        return selection

    def find_contents(self, time_range: TimeRange) -> Contents:
        """Return a range's shots and events, once `Clip.wait_until_ready_for` them has returned.

        Raises:
            OverCapacityError: The server has too little memory left.
        """
        if not time_range.is_whole:
            self._video.read_part(time_range, EVENTS_NEED)
        part = self._video.part(time_range)
        part.outline()  # which reserves its own memory
        with self._pool.reserving_memory(costs.ranking(len(part.timeline), part.timeline.duration)):
            events = find_events(self._video, **asdict(time_range))
        return Contents.of(self._video, time_range, events)

    def _frames_wanted(self, sampler: Sampler, budget: Budget, time_range: TimeRange) -> int:
        count = budget.frames_in(self._video.timeline, time_range)
        return sampler.frames_to_embed(self._video.part(time_range), count)

    def _memory_needed(self, sampler: Sampler, budget: Budget, time_range: TimeRange) -> int:
        timeline = self._video.part(time_range).timeline
        size = 0
        if sampler.needs.scan:
            size += len(timeline) * costs.PICKING_BYTES_PER_FRAME
        if sampler.needs.outline:
            size += costs.ranking(len(timeline), timeline.duration)
        if sampler.needs.network:
            missing = self.frames_missing(sampler, budget, time_range)
            size += costs.embedding(
                sampler.needs.network, missing, self._video.embedder.batch_bytes
            )
        return size

    def _measure_features(self, network: str) -> None:
        store = self._video.feature_store(network)
        known = np.flatnonzero(store.known)
        self._feature_bytes[network] = len(known) * store.get(known[:1]).nbytes
