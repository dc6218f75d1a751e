"""`framesift events`."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import export
from ..analysis import Video
from ..close_ups import draw_close_up, enlarged_box
from ..events import DEFAULT_MIN_SCORE, ScoredEvent, check_min_score, find_events
from ..runs import Record, Run
from ..runs.journal import PLAN_NAME, RESULTS_NAME
from ..selectors import Sift
from .batch import Batch, add_batch_options
from .options import Commands, add_range_options, chosen_range

FORMAT_VERSION = 1  # of events.json and events.csv
RECORD_NAME = "events.json"
TABLE_NAME = "events.csv"
BOX_COLUMNS = "left", "top", "right", "bottom"
EVENT_COLUMNS = "seconds", "start_seconds", "end_seconds", "index"
COLUMNS = "score", "video", *EVENT_COLUMNS, *BOX_COLUMNS, "image", "close_up", "version"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("events", help="list what comes and goes in videos")
    add_batch_options(
        parser, out_help=f"save each event's frame and close-up here, and {TABLE_NAME} for all"
    )
    parser.add_argument(
        "--min-score",
        type=float,
        default=DEFAULT_MIN_SCORE,
        metavar="S",
        help=f"from 0 to 1; lower finds more, and more false alarms (default: {DEFAULT_MIN_SCORE})",
    )
    add_range_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    check_min_score(arguments.min_score)
    return EventsBatch(
        paths=arguments.videos,
        time_range=chosen_range(arguments),
        out=arguments.out,
        as_json=arguments.json,
        min_score=arguments.min_score,
    ).run()


@dataclass(frozen=True, kw_only=True)
class EventsBatch(Batch):
    """Finds each video's events."""

    own_names = PLAN_NAME, RESULTS_NAME, TABLE_NAME

    min_score: float

    @property
    def facts(self) -> object:
        return [self.min_score, Sift.revision, FORMAT_VERSION]

    @contextmanager
    def journal(self, out: Path) -> Iterator[Run]:
        """It stays, so that a folder which has grown costs only its new videos."""
        yield Run.start(out, {"command": "events", "revisions": {}}, reports=[TABLE_NAME])

    def work(self, video: Video, shown_as: str, folder: Path | None) -> Record:
        events = find_events(video, min_score=self.min_score, **asdict(self.time_range))
        timeline = video.timeline
        result = {
            "version": FORMAT_VERSION,
            "video": video.name,
            "frames": len(timeline),
            "duration": timeline.duration,
            "damaged_times": list(timeline.damaged_times),
            **asdict(self.time_range),
            "min_score": self.min_score,
            "events": [asdict(event) for event in events],
        }
        if folder:
            _save(video, events, result, folder)
        return {"result": result, "table": table(events, shown_as)}

    def files_of(self, result: Record) -> list[str]:
        return _files_of(result)

    def report(self, records: Sequence[Record], journal: Run) -> None:
        rows = [row for record in records if "error" not in record for row in _rows_of(record)]
        rows.sort(key=lambda row: -row["score"])
        with journal.write_report(TABLE_NAME) as path:
            # Without the byte order mark, Excel garbles accented names.
            path.write_text(export.to_csv(rows, COLUMNS), "utf-8-sig", "replace", newline="")


def table(events: Sequence[ScoredEvent], name: str) -> str:
    """Return a heading, and a line for each event with its score, best frame and span."""
    heading = f"{name}: {len(events) or 'no'} event{'' if len(events) == 1 else 's'}"
    lines = [
        f"{event.score:8.3f} {event.seconds:10.3f} s  frame {event.index}, "
        f"on screen from {event.start_seconds:.3f} to {event.end_seconds:.3f} s"
        for event in events
    ]
    return "\n".join([heading, *lines])


def _save(video: Video, events: Sequence[ScoredEvent], result: Record, folder: Path) -> None:
    """Write the frames, the close-ups and events.json, in place of any that were saved there."""
    for rank, (event, entry) in enumerate(zip(events, result["events"], strict=True), 1):
        entry["image"] = export.image_name(event.index)
        entry["close_up"] = _close_up_name(event.index, rank) if enlarged_box(event) else None
    with export.replacing_saved(
        folder / RECORD_NAME, result, _files_of, "list of events"
    ) as staging:
        for index, image in video.iter_images([event.index for event in events]):
            export.save_jpeg(image, staging / export.image_name(index))
            for entry in result["events"]:
                if entry["index"] == index and entry["close_up"]:
                    close_up = draw_close_up(image, entry["box"], image.size)
                    export.save_jpeg(close_up, staging / entry["close_up"])


def _close_up_name(index: int, rank: int) -> str:
    """Two events may share a frame, so the name also holds the event's rank in its video."""
    return export.image_name(index).replace(".jpg", f"_close_up_{rank}.jpg")


def _files_of(result: Mapping[str, Any]) -> list[str]:
    """The names are worked out and not read, so that no edited record can name another file."""
    names = []
    for rank, entry in enumerate(result["events"], 1):
        names.append(export.image_name(entry["index"]))
        if entry["close_up"]:
            names.append(_close_up_name(entry["index"], rank))
    return [*dict.fromkeys(names), RECORD_NAME]


def _rows_of(record: Record) -> Iterator[dict[str, Any]]:
    """Yield a video's lines of the CSV, whose pictures are named from the CSV's own folder."""
    result = record["result"]
    for entry in result["events"]:
        yield {
            "score": round(entry["score"], 4),
            "video": result.get("path", result["video"]),
            **{name: entry[name] for name in EVENT_COLUMNS},
            **{name: round(side, 4) for name, side in zip(BOX_COLUMNS, entry["box"], strict=True)},
            "image": f"{record['folder']}/{entry['image']}",
            "close_up": entry["close_up"] and f"{record['folder']}/{entry['close_up']}",
            "version": FORMAT_VERSION,
        }
