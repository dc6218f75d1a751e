"""`framesift select`."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..analysis import Video
from ..budget import Budget
from ..export import SHEET_NAME, selection_files
from ..runs import Record, Run, process_group
from ..runs.plans import code_identity, selection_plan
from ..selection import FORMAT_VERSION, Selection, select
from ..selectors import Sampler
from .batch import Batch, add_batch_options
from .options import Commands, add_selection_options, chosen_budget, chosen_range, chosen_sampler

JOURNAL_FOLDER = ".unfinished"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("select", help="pick frames from videos")
    add_batch_options(
        parser,
        out_help="save the frames, a contact sheet and selection.json here; "
        "for many videos, in a folder each",
    )
    add_selection_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    process_group()  # before a sampler's module can load a network
    return SelectBatch(
        paths=arguments.videos,
        time_range=chosen_range(arguments),
        out=arguments.out,
        as_json=arguments.json,
        sampler=chosen_sampler(arguments),
        budget=chosen_budget(arguments),
    ).run()


@dataclass(frozen=True, kw_only=True)
class SelectBatch(Batch):
    """Picks from each video. A single file's selection is saved in `out` itself."""

    own_names = (JOURNAL_FOLDER,)

    sampler: Sampler
    budget: Budget

    @property
    def facts(self) -> object:
        return [FORMAT_VERSION, code_identity(self.sampler)]

    @property
    def may_share_cores(self) -> bool:
        return self.sampler.needs.network is None

    def folder_names(self, videos: Sequence[Path]) -> list[str]:
        return [""] if self.is_single else super().folder_names(videos)

    @contextmanager
    def journal(self, out: Path) -> Iterator[Run | None]:
        """Note each saved video until all are done, so that the same command resumes a kill."""
        if self.is_single:
            yield None
            return
        plan = selection_plan([self.sampler], [self.budget])
        journal = Run.start(out / JOURNAL_FOLDER, plan)
        is_finished = False
        try:
            yield journal
            is_finished = True
        finally:
            if process_group().is_main and (is_finished or not journal.records()):
                journal.discard()

    def work(self, video: Video, shown_as: str, folder: Path | None) -> Record:
        picks = select(
            video, **asdict(self.budget), **asdict(self.time_range), sampler=self.sampler
        )
        if folder:
            picks.save(folder, contact_sheet=True)
        saved_in = None if self.is_single else folder
        return {"result": picks.to_dict(), "table": table(picks, shown_as, saved_in)}

    def files_of(self, result: Record) -> list[str]:
        return selection_files({**result, "contact_sheet": SHEET_NAME})


def table(picks: Selection, name: str, saved_in: Path | None = None) -> str:
    """Return a heading, and a line for each pick with its frame, time and reason."""
    timeline = picks.video.timeline
    start, end = picks.time_range.span_in(timeline)
    span = f"{end:.1f} s" if picks.time_range.is_whole else f"{start:.1f} to {end:.1f} s"
    frames = len(picks.time_range.frames_in(timeline))
    heading = f"{name}: {picks.sampler.name} picked {len(picks)} of {frames} frames ({span})"
    if saved_in:
        heading += f", saved in {saved_in}"
    lines = [
        f"{index:8d} {seconds:10.3f} s  {reason}"
        for index, seconds, reason in zip(picks.indices, picks.times, picks.reasons, strict=True)
    ]
    return "\n".join([heading, *lines])
