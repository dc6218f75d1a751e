"""How `find_events` does on a data set: what it finds, and its false alarms."""

from ..analysis import Video
from ..events import ScoredEvent, find_events
from ..runs import Record
from .items import Item
from .metrics import Interval


def count_alarms(item: Item, video: Video) -> Record | None:
    """Return an item's false alarms at the default threshold, its seconds, and its events found.

    An item with no events is taken for untouched footage, unless it is there for its questions or
    its caption. Then nothing is known of its events, and it has no count.
    """
    if not item.events and (item.questions or item.caption_events):
        return None
    found = find_events(video)
    return {
        "false": sum(not any(_overlap(event, span) for span in item.events) for event in found),
        "seconds": video.timeline.duration,
        "hits": [any(_overlap(event, span) for event in found) for span in item.events],
    }


def _overlap(event: ScoredEvent, span: Interval) -> bool:
    start, end = span
    return event.start_seconds <= end and start < event.end_seconds
