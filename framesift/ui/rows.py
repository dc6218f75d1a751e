"""A row: one configured sampler at work on one clip."""

import threading
import time
from collections.abc import Sequence

from ..evaluation.metrics import distortion
from ..selection import Budget, Selection
from ..selectors import Sampler
from .clip import DRAWING_SECONDS, Clip
from .jobs import Job, announce, wait_for
from .runtime import Runtime
from .settings import RowSpec

LONGEST_UNASKED_SECONDS = 30
GATHER_SECONDS = 0.2  # the longest that a row waits for others to share a fetch of frames


class Row:
    """It picks, then fetches its pictures. A slow row first waits for the quick ones."""

    def __init__(
        self, spec: RowSpec, sampler: Sampler, budget: Budget, clip: Clip, runtime: Runtime
    ) -> None:
        self.spec, self.sampler, self.budget, self.clip = spec, sampler, budget, clip
        self.selection: Selection | None = None
        self.seconds = 0.0  # to pick, counting the scan and the features that it reused
        self.estimate_seconds: float | None = None  # set while it waits for a click
        self.job: Job[None]
        self._runtime = runtime
        self._distortions: dict[str, float] = {}
        self._has_decided = threading.Event()  # it has its picks, or knows that it is slow
        self._has_made_way = threading.Event()  # it is over, or knows that it is slow

    def start(self, peers: Sequence["Row"] = ()) -> None:
        self.estimate_seconds = None
        self.job = Job(lambda: self._run(peers))

    @property
    def flashes_caught(self) -> int:
        return count_caught(self.selection, self.clip.hidden) if self.selection else 0

    def distortion(self, backbone: str) -> float:
        if backbone not in self._distortions:
            assert self.selection
            features = self.clip.video.features(backbone)
            self._distortions[backbone] = distortion(features, self.selection.indices)
        return self._distortions[backbone]

    def _run(self, peers: Sequence["Row"]) -> None:
        try:
            if self.sampler.needs_query:
                return
            self.clip.check_budget(self.budget)  # at once, not after a long scan
            self.clip.wait_until_read()
            self.clip.check_budget(self.budget)
            missing = self.clip.frames_missing(self.sampler, self.budget)
            network = self.sampler.network_name
            if network and missing and not self._get_ready(network, missing, peers):
                return
            self._pick(missing)
            self._has_decided.set()
            self._fetch_pictures(peers)
            if all(
                peer.selection or peer.estimate_seconds or peer.sampler.needs_query
                for peer in peers
            ):
                self.clip.fetch_ahead()
        finally:
            self._make_way(peers)

    def _make_way(self, peers: Sequence["Row"]) -> None:
        self._has_decided.set()
        self._has_made_way.set()
        if all(peer._has_made_way.is_set() for peer in peers):
            self.clip.first_rows_shown.set()

    def _get_ready(self, network: str, missing: int, peers: Sequence["Row"]) -> bool:
        """Let the quick rows finish, load the network, and say whether to go on unasked."""
        self._make_way(peers)
        for peer in peers:
            wait_for(peer._has_made_way, "Waiting for the quick rows")
        if len(peers) > 1:
            time.sleep(DRAWING_SECONDS)
        seconds = missing / self._runtime.frames_per_second(network) + self.clip.scan_seconds
        is_costly = seconds > LONGEST_UNASKED_SECONDS or self._runtime.spends_quota
        if is_costly and network not in self.clip.approved_networks:
            self.estimate_seconds = seconds
        return self.estimate_seconds is None

    def _pick(self, missing: int) -> None:
        announce("Picking")
        clip, network = self.clip, self.sampler.network_name or ""
        reused = clip.network_seconds[network]
        start = time.perf_counter()
        try:
            picks = clip.select(self.sampler, self.budget)
        finally:
            spent = reused + time.perf_counter() - start
            self.seconds = spent + self.sampler.uses_scan * clip.scan_seconds
            if missing:  # a stopped pass keeps its features, and rows at work together share one
                clip.network_seconds[network] = max(spent, clip.network_seconds[network])
        self.selection = picks

    def _fetch_pictures(self, peers: Sequence["Row"]) -> None:
        announce("Fetching frames")
        deadline = time.monotonic() + GATHER_SECONDS
        for peer in peers:
            peer._has_decided.wait(max(0, deadline - time.monotonic()))
        selections = [row.selection for row in (self, *peers) if row.selection]
        self.clip.stills.fetch(index for picks in selections for index in picks.indices)


def count_caught(selection: Selection, hidden: Sequence[range]) -> int:
    """Return how many of the known flashes hold a pick."""
    return sum(any(index in frames for index in selection.indices) for frames in hidden)
