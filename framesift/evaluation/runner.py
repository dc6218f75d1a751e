"""Running every sampler and budget of a plan on each video."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

from ..analysis import Video
from ..backbones import HSV, Features, warm_up
from ..errors import FramesiftError, InputError, ServerUnusableError, VideoError
from ..selection import Selection, select
from ..selectors import Sampler
from .data import DataError
from .examiner import needs_judge
from .feature_folder import features_kept_in
from .items import Item
from .metrics import distortion, events_hit
from .plan import PerThing, Plan, label
from .results import Record, Run, fingerprint
from .sharing import Job, complete, join_team

TIMED_ONE_IN = 10
OUTAGE_VIDEOS = 3  # in a row; one alone may have met a passing fault


@dataclass(frozen=True)
class Trial:
    """A selection, the item or part of one that it is scored against, and how it was made."""

    item: Item
    picks: Selection
    facts: Record


def evaluate(
    items: Sequence[Item],
    plan: Plan,
    out: Path,
    *,
    features: Path | None = None,
    on_record: Callable[[Record, int], object] | None = None,
) -> list[Record]:
    """Return each item's record, stored in `out` as it goes. A rerun does only what is missing.

    A video that cannot be read or answered gets a record with an "error", and is tried again.
    """
    check_items(items, plan)
    if plan.examiner and not plan.examiner.judge:
        check_without_judge(items, plan.examiner.from_caption)
    join_team()
    for network in plan.networks:
        warm_up(network)  # loading it is no part of any video's time
    shared_video = lru_cache(maxsize=1)(Video)  # items that differ by query embed it once
    unserved = 0

    def record_of(item: Item, is_timed: bool) -> Record:
        nonlocal unserved
        record = {"video": item.video, "group": item.group, "family": item.family}
        try:
            selections = run_item(item, shared_video(item.path), plan, features, is_timed)
        except FramesiftError as error:
            unserved += isinstance(error, ServerUnusableError)
            if unserved == OUTAGE_VIDEOS:
                raise
            is_named = isinstance(error, VideoError)
            return {**record, "error": str(error) if is_named else f"{item.video}: {error}"}
        unserved = 0
        return {**record, "selections": selections}

    jobs = [
        Job(key_of(item), item.path, partial(record_of, item, number % TIMED_ONE_IN == 0))
        for number, item in enumerate(items)
    ]
    return complete(jobs, Run.start(out, plan.to_dict()), on_record)


def check_items(items: Sequence[Item], plan: Plan) -> None:
    """Raise a DataError that names each item which lacks what a sampler or a budget needs."""
    seeking = [label(sampler) for sampler in plan.samplers if sampler.needs_query]
    counts_things = any(isinstance(budget, PerThing) for budget in plan.budgets)
    problems = []
    for item in items:
        if seeking and not (item.query or item.questions):
            problems.append(f'{item.video}: {seeking[0]} needs a "query" or a question')
        if counts_things and not item.thing_count:
            problems.append(f'{item.video}: a budget per thing needs "things" or an event')
    if problems:
        raise DataError(problems)


def check_without_judge(items: Sequence[Item], from_caption: bool) -> None:
    if item := next((item for item in items if needs_judge(item, from_caption)), None):
        raise InputError(
            f"{item.video} is scored from its caption, as are all questions without options "
            "and caption events, so a judge must be named"
        )


def key_of(item: Item) -> str:
    """Identify an item by its rows and its file's size, so that a changed one is run again."""
    size = item.path.stat().st_size if item.path.is_file() else None
    return fingerprint(asdict(item) | {"path": size})


def run_item(
    item: Item, video: Video, plan: Plan, folder: Path | None, is_timed: bool
) -> list[Record]:
    """Samplers share a video's scan and features, unless each is being timed from a cold start."""
    trials: list[Trial] = []
    if not is_timed and (plan.distortion == HSV or any(s.uses_scan for s in plan.samplers)):
        video.scan()
    for sampler in plan.samplers:
        started = time.perf_counter()
        video = Video(item.path) if is_timed else video
        with features_kept_in(folder, video, sampler.network_name) as restored:
            runs = product(plan.budgets, with_queries(item, sampler))
            for number, (budget, (part, query)) in enumerate(runs):
                frames = budget.for_item(item) if isinstance(budget, PerThing) else budget
                picks = select(video, **asdict(frames), sampler=sampler, query=query)
                is_whole_cost = is_timed and number == 0 and not restored
                seconds = time.perf_counter() - started if is_whole_cost else None
                facts = {"sampler": label(sampler), "budget": str(budget), "query": query}
                trials.append(Trial(part, picks, {**facts, "seconds": seconds}))
    check_events(item, video)

    features = None
    if space := plan.distortion:
        video = next((t.picks.video for t in trials if t.picks.video.has_features(space)), video)
        with features_kept_in(folder, video, space):
            features = video.features(space)
    return [
        trial.facts
        | measure(trial.item, trial.picks, features)
        | (plan.examiner.examine(trial.item, trial.picks) if plan.examiner else {})
        for trial in trials
    ]


def with_queries(item: Item, sampler: Sampler) -> list[tuple[Item, str | None]]:
    """Return a part of the item and a query for each selection that the sampler must make."""
    if not sampler.needs_query:
        return [(item, None)]
    if item.query:
        return [(item, item.query)]
    return [(replace(item, questions=(each,)), each.question) for each in item.questions]


def check_events(item: Item, video: Video) -> None:
    """Times in frames or milliseconds would otherwise pass for misses."""
    duration = video.timeline.duration
    if late := [start for start, _ in item.events if start > duration]:
        raise VideoError(
            f"{video.name}: an event starts at {late[0]:g} s, but the video ends at {duration:g} s"
        )


def measure(item: Item, picks: Selection, features: Features | None) -> Record:
    clear_hits = None if item.clear_events is None else events_hit(item.clear_events, picks.times)
    inside = [any(events_hit(item.events, [seconds])) for seconds in picks.times]
    return {
        "indices": picks.indices,
        "times": picks.times,
        "roles": [pick.role for pick in picks.picks],
        "hits": events_hit(item.events, picks.times),
        "clear_hits": clear_hits,
        "things": item.thing_count,
        "inside": inside if item.events else None,
        "gap_spacings": picks.longest_gap_seconds * len(picks) / picks.video.timeline.duration,
        "distortion": None if features is None else distortion(features, picks.indices),
    }
