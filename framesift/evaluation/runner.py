"""Running every sampler and budget of a plan on each video."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..analysis import Video
from ..backbones import HSV, Features, warm_up
from ..errors import VideoError
from ..selection import Budget, Selection, select
from .data import Item
from .feature_folder import features_kept_in
from .metrics import distortion, events_hit
from .results import Plan, Record, Run, label

TIMED_ONE_IN = 10


def evaluate(
    items: Iterable[Item], plan: Plan, out: Path, *, features: Path | None = None
) -> Iterator[Record]:
    """Yield each item's record, stored in `out` as it goes. A rerun does only what is missing.

    A video that cannot be read gets a record with an "error", and is tried again on a rerun.
    """
    run = Run.start(out, plan)
    done = {key: record for key, record in run.records().items() if "error" not in record}
    for number, item in enumerate(items):
        if (key := key_of(item)) not in done:
            record: Record = {"key": key, "video": item.video}
            record |= {"group": item.group, "family": item.family}
            try:
                record["selections"] = run_item(item, plan, features, number % TIMED_ONE_IN == 0)
            except VideoError as error:
                record["error"] = str(error)
            run.append(record)
            done[key] = record
        yield done[key]


def key_of(item: Item) -> str:
    """Identify an item by its row and its file's size, so that a changed one is run again."""
    size = item.path.stat().st_size if item.path.is_file() else None
    facts = item.video, size, item.events, item.clear_events, item.group, item.family
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def run_item(item: Item, plan: Plan, folder: Path | None, is_timed: bool) -> list[Record]:
    """Samplers share a video's scan and features, unless each is being timed from a cold start."""
    selections: list[tuple[Selection, Budget, float | None]] = []
    video = Video(item.path)
    if not is_timed and (plan.distortion == HSV or any(s.uses_scan for s in plan.samplers)):
        video.scan()
    for sampler in plan.samplers:
        if sampler.backbone_name:
            warm_up(sampler.backbone_name)  # loading it is no part of any video's time
        started = time.perf_counter()
        video = Video(item.path) if is_timed else video
        with features_kept_in(folder, video, sampler.backbone_name) as restored:
            for number, budget in enumerate(plan.budgets):
                picks = select(video, k=budget.k, fps=budget.fps, sampler=sampler)
                is_whole_cost = is_timed and number == 0 and not restored
                seconds = time.perf_counter() - started if is_whole_cost else None
                selections.append((picks, budget, seconds))

    features = None
    if space := plan.distortion:
        video = next((p.video for p, *_ in selections if p.video.has_features(space)), video)
        with features_kept_in(folder, video, space):
            features = video.features(space)
    return [
        {**measure(item, picks, features), "budget": str(budget), "seconds": seconds}
        for picks, budget, seconds in selections
    ]


def measure(item: Item, picks: Selection, features: Features | None) -> Record:
    clear_hits = None if item.clear_events is None else events_hit(item.clear_events, picks.times)
    return {
        "sampler": label(picks.sampler),
        "indices": picks.indices,
        "times": picks.times,
        "roles": [pick.role for pick in picks.picks],
        "hits": events_hit(item.events, picks.times),
        "clear_hits": clear_hits,
        "gap_spacings": picks.longest_gap_seconds * len(picks) / picks.video.timeline.duration,
        "distortion": None if features is None else distortion(features, picks.indices),
    }
