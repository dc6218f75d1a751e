"""Making a comparison in one go, as the command does. The page has its own, piece by piece."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace

import numpy as np

from ..analysis import Video
from ..backbones import HSV
from ..budget import Budget
from ..close_ups import read_frames
from ..errors import InputError, ModelError
from ..evaluation.metrics import distortion
from ..events import find_events
from ..selection import select
from ..selectors import Sampler
from ..video import TimeRange
from ..vlm import Model, Request
from .contents import Contents
from .facts import ComparedRow, Comparison
from .repeats import SIDE, find_repeats

MEASURED_PIXELS = (4 * SIDE) ** 2  # enough for every cell of `find_repeats`


def compare(
    video: Video, samplers: Sequence[Sampler], budget: Budget, time_range: TimeRange
) -> Comparison:
    """Run each sampler and measure its picks. One that fails becomes a failed row.

    They share the reading and the features, so no row has a time of its own.

    Raises:
        VideoError: The video cannot be read, or ends before the range starts.
    """
    contents = Contents.of(video, time_range, find_events(video, **asdict(time_range)))
    rows = [_run(video, sampler, budget, time_range) for sampler in samplers]
    return Comparison(
        video=video, budget=budget, time_range=time_range, rows=rows, contents=contents
    )


def _run(video: Video, sampler: Sampler, budget: Budget, time_range: TimeRange) -> ComparedRow:
    try:
        picks = select(video, **asdict(budget), **asdict(time_range), sampler=sampler)
    except (InputError, ModelError) as error:
        return ComparedRow(sampler, "failed", error=str(error))
    part = video.part(time_range)
    places = (np.array(picks.indices) - part.first_frame).tolist()
    images = video.iter_images(picks.indices, max_pixels=MEASURED_PIXELS)
    return ComparedRow(
        sampler,
        "done",
        picks,
        distortion=distortion(part.features(HSV), places),
        repeats=find_repeats(image for _, image in images),
    )


def stream_answered(
    comparison: Comparison, model: Model, max_new_tokens: int
) -> Iterator[Comparison]:
    """Ask its question about every row with picks, and yield the comparison as the answers grow.

    Raises:
        ModelError: The model failed as a whole. A failure on one row is in that row's answer.
        VideoError: The frames can no longer be read.
    """
    question = comparison.question
    assert question
    picks = [selection.picks for selection in comparison.selections]
    frames = read_frames(comparison.video, picks, model.max_pixels, close_ups=question.close_ups)
    requests = [Request(each.images, each.times, question.text, each.notes) for each in frames]
    with closing(model.stream(requests, max_new_tokens=max_new_tokens)) as stream:
        for progress in stream:
            progress.report()
            answers = iter(progress.answers)
            rows = [
                replace(row, answer=next(answers)) if row.selection else row
                for row in comparison.rows
            ]
            yield replace(comparison, rows=rows)
            if all(answer.finished for answer in progress.answers):
                return  # before the stream raises a row's error again
