"""A row of the page: one configured sampler on one clip. `scheduler` says when it runs."""

import time

from ...budget import Budget
from ...close_ups import plan_close_ups
from ...comparison.repeats import find_repeats
from ...evaluation.metrics import distortion_in_range
from ...selection import Selection
from ...selectors import Event, Sampler
from ...video import WHOLE_VIDEO, TimeRange
from ..resources.billing import billing
from ..resources.jobs import BackgroundJob, announce
from ..runtime import Runtime
from .clip import Clip
from .settings import RowSpec

LONGEST_UNASKED_SECONDS = 30


class Row:
    """A sampler with a budget and a range, and what it has picked. A change makes a new row.

    Attributes:
        job: Its latest run, from the moment that it is first started.
        selection: Its picks, once it has them.
        seconds: What it would take to pick alone, reading the video included.
        repeats: For each pick, whether it repeats an earlier one, once it has its thumbnails.
        estimate_seconds: How long it would take. Set only while it waits for a click.
    """

    job: BackgroundJob[None]

    def __init__(
        self,
        spec: RowSpec,
        sampler: Sampler,
        budget: Budget,
        clip: Clip,
        time_range: TimeRange = WHOLE_VIDEO,
    ) -> None:
        self.spec = spec
        self.sampler = sampler
        self.budget = budget
        self.clip = clip
        self.time_range = time_range
        self.selection: Selection | None = None
        self.seconds = 0.0
        self.repeats: list[bool] | None = None
        self.estimate_seconds: float | None = None
        self._distortions: dict[str, float] = {}

    @property
    def network(self) -> str:
        """The name of its neural network, or "" if it has none."""
        return self.sampler.needs.network or ""

    @property
    def frames_missing(self) -> int:
        """About the most frames that it has yet to embed, once it has waited for the video."""
        return self.clip.picker.frames_missing(self.sampler, self.budget, self.time_range)

    @property
    def close_ups(self) -> dict[int, Event]:
        """The events that a model is pointed to, by frame, unless close-ups are off."""
        return plan_close_ups(self.selection.picks) if self.selection else {}

    def distortion(self, backbone: str) -> float:
        """Return its picks' distortion, in a backbone whose features are at hand."""
        if backbone not in self._distortions:
            assert self.selection
            features = self.clip.video.features(backbone)
            self._distortions[backbone] = distortion_in_range(features, self.selection)
        return self._distortions[backbone]

    # The steps of a run, in their order. Each is called inside its job.

    def wait_for_video(self) -> None:
        """Wait for as much of the reading as it needs.

        Raises:
            InputError: The budget is over the limit.
            VideoError: The video could not be read.
        """
        self.clip.check_budget(self.budget, self.time_range)  # at once, not after a long scan
        self.clip.wait_until_ready_for(self.sampler.needs, self.time_range)
        self.clip.check_budget(self.budget, self.time_range)

    def must_ask_first(self, runtime: Runtime) -> bool:
        """Load its network, and say whether to wait for a click. If so, set `estimate_seconds`."""
        embedding_seconds = runtime.seconds_to_embed(self.network, self.frames_missing)
        seconds = embedding_seconds + self._decoding_seconds  # the frames are decoded again
        is_costly = seconds > LONGEST_UNASKED_SECONDS or runtime.spends_quota
        if not is_costly or self.network in self.clip.picker.approved_networks:
            return False
        self.estimate_seconds = seconds
        return True

    def pick(self) -> None:
        """Set `selection` and `seconds`."""
        announce("Picking")
        clip = self.clip
        shared_seconds = self._read()

        start = time.perf_counter()
        with billing() as bill:
            selection = clip.picker.select(self.sampler, self.budget, self.time_range)
        own_seconds = time.perf_counter() - start - bill.waited_seconds
        for network, frames in bill.frames.items():
            shared_seconds += clip.video.seconds_of_pass(network, frames, clip.scan_seconds)
        self.seconds = own_seconds + shared_seconds
        self.selection = selection

    def find_repeats(self) -> None:
        """Set `repeats`."""
        assert self.selection
        self.repeats = find_repeats(self.clip.thumbnails.images(self.selection.indices))

    def _read(self) -> float:
        """Make any scan and outline that it shares with other rows, and return what they took."""
        clip = self.clip
        needs = self.sampler.needs
        if not self.time_range.is_whole:
            return clip.timeline_seconds + clip.video.read_part(self.time_range, needs)
        seconds = clip.scan_seconds if needs.scan else clip.timeline_seconds
        if needs.outline:
            clip.video.outline()
            seconds += clip.video.outline_seconds
        return seconds

    @property
    def _decoding_seconds(self) -> float:
        """About what one pass over its range takes."""
        timeline = self.clip.video.timeline
        return self.clip.scan_seconds * len(self.time_range.frames_in(timeline)) / len(timeline)
