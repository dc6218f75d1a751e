"""What `select` and `events` share: many videos, on all cores, with a journal to resume from."""

import argparse
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from ..analysis import Video
from ..errors import VideoError
from ..export import FolderRefusedError
from ..runs import Record, Run, VideoJob, complete, locked, process_group
from ..text import caseless
from ..video import TimeRange, find_videos, why_no_videos
from .terminal import complain, counting_videos, say, warn_of_damage


def add_batch_options(parser: argparse.ArgumentParser, *, out_help: str) -> None:
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="files or folders")
    parser.add_argument("--out", type=Path, metavar="DIR", help=out_help)
    parser.add_argument("--json", action="store_true", help="print one JSON object a video")


@dataclass(frozen=True, kw_only=True)
class Batch(ABC):
    """One command's work on its videos. A video's record has its "result" and a "table" of that.

    Attributes:
        paths: Files and folders.
        out: Where results are saved, if they are.
        as_json: Whether results are printed, and not tables.
    """

    own_names: ClassVar[tuple[str, ...]]  # in `out`, which no video's folder may take

    paths: Sequence[Path]
    time_range: TimeRange
    out: Path | None
    as_json: bool

    def run(self) -> int:
        """Do every video, and return the exit status."""
        group = process_group()
        videos, empty_folders = list_videos(self.paths)
        if group.is_main:
            for folder in empty_folders:
                complain(f"{folder}: {why_no_videos(folder)}")

        with (
            locked(self.out) if self.out else nullcontext(),
            self.journal(self.out) if self.out else nullcontext() as journal,
            counting_videos(self._show if group.size == 1 else None) as count,
        ):
            records = complete(self._jobs(videos), journal, count)
            if journal and group.is_main:
                self.report(records, journal)
        if not group.is_main:
            return 0
        if group.size > 1:  # only now are they in order
            for record in records:
                self._show(record)
        has_failed = bool(empty_folders) or any("error" in record for record in records)
        return int(has_failed)

    @property
    def is_single(self) -> bool:
        """Whether one file was named. It is then shown by its name alone."""
        return len(self.paths) == 1 and not self.paths[0].is_dir()

    # What each command says for itself

    @property
    @abstractmethod
    def facts(self) -> object:
        """JSON of what decides a video's record, apart from the video and the journal's plan."""

    @property
    def may_share_cores(self) -> bool:
        return True

    @abstractmethod
    def journal(self, out: Path) -> AbstractContextManager[Run | None]:
        """Give the journal in which each finished video is noted."""

    @abstractmethod
    def work(self, video: Video, shown_as: str, folder: Path | None) -> Record:
        """Return a video's record, and save its result in any folder."""

    @abstractmethod
    def files_of(self, result: Record) -> list[str]:
        """Return the names of the files that `work` saved."""

    def folder_names(self, videos: Sequence[Path]) -> list[str]:
        return folder_names(videos, self.own_names)

    def report(self, records: Sequence[Record], journal: Run) -> None:  # noqa: B027
        """Write any file that covers all the videos."""

    def _jobs(self, videos: Sequence[Path]) -> list[VideoJob]:
        return [
            VideoJob(
                facts=[str(video), name, self.is_single, asdict(self.time_range), self.facts],
                inputs=(video,),
                work=partial(self._record_of, video, name),
                outputs=partial(self._outputs, name),
                may_share_cores=self.may_share_cores,
            )
            for video, name in zip(videos, self.folder_names(videos), strict=True)
        ]

    def _record_of(self, path: Path, folder_name: str) -> Record:
        shown_as = path.name if self.is_single else str(path)
        try:
            video = Video(path)
            record = self.work(video, shown_as, self.out / folder_name if self.out else None)
        except VideoError as error:
            return {"error": str(error).replace(path.name, shown_as, 1)}
        except FolderRefusedError as error:
            return {"error": str(error)}
        warn_of_damage(video)
        if not self.is_single:
            record["result"]["path"] = str(path)
        return {**record, "folder": folder_name}

    def _outputs(self, folder_name: str, record: Record) -> list[Path]:
        assert self.out
        return [self.out / folder_name / name for name in self.files_of(record["result"])]

    def _show(self, record: Record) -> None:
        if "error" in record:
            complain(record["error"])
        else:
            say(json.dumps(record["result"]) if self.as_json else record["table"])


def list_videos(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files named and the videos in the folders named, and the folders with none."""
    videos = []
    empty_folders = []
    for path in paths:
        found = find_videos(path) if path.is_dir() else [path]
        videos += found
        if not found:
            empty_folders.append(path)
    return videos, empty_folders


def folder_names(videos: Sequence[Path], reserved: Sequence[str]) -> list[str]:
    """Name a folder for each video: a.mp4 and sub/A.mov get a and A-2.

    No two share one, even on a disk that ignores letter case or how an accent is encoded.
    """
    taken = set(reserved)
    names = []
    for video in videos:
        name = video.stem
        number = 1
        while caseless(name) in taken or not name.strip("."):
            number += 1
            name = f"{video.stem}-{number}"
        taken.add(caseless(name))
        names.append(name)
    return names
