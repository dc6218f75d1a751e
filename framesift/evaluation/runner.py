"""Running every sampler and budget of a plan on each video."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

from ..analysis import Video
from ..backbones import Features, warm_up
from ..errors import InputError, ModelError, ServerUnusableError, VideoError
from ..runs import Record, Run, VideoJob, complete, locked, process_group
from ..runs.features import cached_features
from ..runs.plans import code_identity, label
from ..selection import Selection, select
from ..selectors import Sampler
from .alarms import count_alarms
from .data import DataError
from .items import Item
from .metrics import distortion, events_hit
from .plan import PerThing, Plan
from .qa import needs_judge
from .report import plot_recall, summary_text

SUMMARY_NAME = "summary.md"
PLOT_NAME = "recall.png"
SAMPLER_TABLES = "samplers", "revisions", "weights"  # in a plan
TIMED_ONE_IN = 10
OUTAGE_VIDEOS = 3  # in a row; one alone may have met a passing fault


@dataclass(frozen=True)
class ItemSelection:
    """A selection, the item or part of one that it is scored against, and how it was made."""

    item: Item
    picks: Selection
    facts: Record


class _LastVideo(threading.local):
    """Each thread's own, so that items which differ by query read and embed their video once."""

    def __init__(self) -> None:
        self.open = lru_cache(maxsize=1)(Video)


def evaluate(
    items: Sequence[Item],
    plan: Plan,
    out: Path,
    *,
    features: Path | None = None,
    on_record: Callable[[Record, int], object] | None = None,
) -> list[Record]:
    """Score each item under a plan. A rerun does only the items that are new, changed or failed.

    A rerun may name other samplers. Each record gains those that it lacks, and loses none.

    Args:
        items: From `read_items`.
        plan: The samplers, budgets and models.
        out: The run's folder. It gets each record as it is made, then summary.md and recall.png.
        features: A folder in which networks' features are kept between runs.
        on_record: Called with each of this process's records, and how many it will have.

    Returns:
        A record for each item. It has "selections", or an "error" if the video could not be read
        or a model could not answer.

    Raises:
        InputError: The items lack what the plan needs, or `out` is in use, or it holds another run
            or a file that this one would overwrite.
        ServerUnusableError: The chat server failed for three videos in a row.
    """
    check_items(items, plan)
    if plan.qa and not plan.qa.judge:
        check_without_judge(items, plan.qa.from_caption)
    has_events = any(item.events for item in items)
    reports = [SUMMARY_NAME, PLOT_NAME] if has_events else [SUMMARY_NAME]
    with locked(out):
        run = Run.start(out, plan.to_dict(), reports=reports, growing=SAMPLER_TABLES)
        for network in plan.networks:
            warm_up(network)  # loading it is no part of any video's time
        records = complete(_jobs(items, plan, features), run, on_record)
        if process_group().is_main:
            with run.write_report(SUMMARY_NAME) as path:
                path.write_text(
                    summary_text(records, plan) + "\n", encoding="utf-8", errors="replace"
                )
            if has_events:
                with run.write_report(PLOT_NAME) as path:
                    plot_recall(records, plan, path)
    return records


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
    """Raise an InputError if any item can be scored only by a judge."""
    for item in items:
        if needs_judge(item, from_caption):
            raise InputError(
                f"{item.video} is scored from its caption, as are all questions without options "
                "and caption events, so a judge must be named"
            )


def _jobs(items: Sequence[Item], plan: Plan, cache: Path | None) -> list[VideoJob]:
    """Return a job for each item, in which one video's failure is a record and not the end."""
    may_share_cores = not (plan.networks or plan.qa)
    last_video = _LastVideo()
    outages = 0

    def record_of(item: Item, samplers: Sequence[Sampler], is_timed: bool) -> Record:
        nonlocal outages
        record = {"video": item.video, "group": item.group, "family": item.family}
        try:
            video = last_video.open(item.path)
            selections = run_item(item, video, replace(plan, samplers=samplers), cache, is_timed)
        except VideoError as error:
            return {**record, "error": str(error)}
        except ModelError as error:
            outages += isinstance(error, ServerUnusableError)
            if outages == OUTAGE_VIDEOS:
                raise
            return {**record, "error": f"{item.video}: {error}"}
        outages = 0
        return {**record, "selections": selections}

    def amend(item: Item, stored: Record, is_timed: bool) -> Record:
        missing = [sampler for sampler in plan.samplers if not _has_results(stored, sampler)]
        if not missing:
            return stored
        record = record_of(item, missing, is_timed)
        if "error" in record:
            return record
        kept = [each for each in stored["selections"] if each["sampler"] not in map(label, missing)]
        return {**record, "selections": kept + record["selections"]}

    return [
        VideoJob(
            facts=asdict(item) | {"path": None},  # the data set may move
            inputs=(item.path,),
            work=partial(record_of, item, plan.samplers, is_timed=number % TIMED_ONE_IN == 0),
            amend=partial(amend, item, is_timed=number % TIMED_ONE_IN == 0),
            may_share_cores=may_share_cores,
            is_timed=number % TIMED_ONE_IN == 0,
        )
        for number, item in enumerate(items)
    ]


def _has_results(record: Record, sampler: Sampler) -> bool:
    """Those of a user's own sampler count only until its file is edited."""
    wanted = label(sampler), code_identity(sampler)
    return any((each["sampler"], each.get("code")) == wanted for each in record["selections"])


def run_item(
    item: Item, video: Video, plan: Plan, cache: Path | None, is_timed: bool
) -> list[Record]:
    """Select with each sampler at each budget, and return each selection's measures and answers.

    Samplers share the video's scan and features, unless each `is_timed` from a cold start.
    """
    if not is_timed and plan.uses_scan:
        video.scan()
    selections: list[ItemSelection] = []
    for sampler in plan.samplers:
        started = None
        if is_timed:
            started = time.perf_counter()
            video = Video(item.path)
        selections += _select_at_each_budget(item, video, sampler, plan, cache, started)
    _check_events(item, video)
    features = _distortion_features(video, selections, plan.distortion, cache)
    outlined = [each.picks.video for each in selections if each.picks.sampler.needs.outline]
    alarms = count_alarms(item, outlined[0]) if outlined else None

    records = []
    for selection in selections:
        record = selection.facts | measure(selection.item, selection.picks, features)
        if alarms and selection.picks.sampler.needs.outline:
            record["alarms"] = alarms
        if plan.qa:
            record |= plan.qa.answer(selection.item, selection.picks)
        records.append(record)
    return records


def _select_at_each_budget(
    item: Item,
    video: Video,
    sampler: Sampler,
    plan: Plan,
    cache: Path | None,
    started: float | None,
) -> list[ItemSelection]:
    """Only the first selection bears the whole cost, so only it is timed, from `started`."""
    selections: list[ItemSelection] = []
    code = code_identity(sampler)
    with cached_features(cache, video, sampler.needs.network) as was_cached:
        for budget, (part, query) in product(plan.budgets, _with_queries(item, sampler)):
            frames = budget.for_item(item) if isinstance(budget, PerThing) else budget
            picks = select(video, **asdict(frames), sampler=sampler, query=query)
            seconds = None
            if started is not None and not selections and not was_cached:
                seconds = time.perf_counter() - started
            facts = {"sampler": label(sampler), "budget": str(budget), "query": query}
            if code:
                facts["code"] = code
            selections.append(ItemSelection(part, picks, {**facts, "seconds": seconds}))
    return selections


def _with_queries(item: Item, sampler: Sampler) -> list[tuple[Item, str | None]]:
    """Return a part of the item and a query for each selection that the sampler must make."""
    if not sampler.needs_query:
        return [(item, None)]
    if item.query:
        return [(item, item.query)]
    return [(replace(item, questions=(each,)), each.question) for each in item.questions]


def _check_events(item: Item, video: Video) -> None:
    """Times in frames or milliseconds would otherwise pass for misses."""
    duration = video.timeline.duration
    for start, _ in item.events:
        if start > duration:
            raise VideoError(
                f"{video.name}: an event starts at {start:g} s, "
                f"but the video ends at {duration:g} s"
            )


def _distortion_features(
    video: Video, selections: Sequence[ItemSelection], backbone: str | None, cache: Path | None
) -> Features | None:
    """Return every frame's features, from a timed sampler's own video if that has them already."""
    if not backbone:
        return None
    videos = (selection.picks.video for selection in selections)
    video = next((each for each in videos if each.has_features(backbone)), video)
    with cached_features(cache, video, backbone):
        return video.features(backbone)


def measure(item: Item, picks: Selection, features: Features | None) -> Record:
    """Return a selection's picks and its measures. Distortion needs every frame's `features`."""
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
