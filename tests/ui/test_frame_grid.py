"""Which of a row's frames show, and in how many columns."""

import random

import pytest

from framesift.ui.views.frame_grid import MOST_UNFOLDED, FrameGrid

WIDE = 1280, 720


@pytest.mark.parametrize(
    ("count", "size", "columns"),
    [(1, WIDE, 1), (10, WIDE, 10), (11, WIDE, 8), (6, (720, 1280), 6), (5, (2560, 720), 3)],
)
def test_columns(count, size, columns):
    assert FrameGrid(range(count), size).columns == columns


def test_a_folded_row_fills_its_lines_and_shows_the_wanted_frames():
    rng = random.Random(0)
    for count in range(1, 257):
        indices = sorted(rng.sample(range(1000), count))
        wanted = set(rng.sample(indices, rng.randint(0, min(count, 30))))
        shown = FrameGrid(indices, WIDE).unfolded(wanted)
        assert shown <= set(indices)
        assert len(shown) == (count if count <= MOST_UNFOLDED else MOST_UNFOLDED - 1)
        assert wanted <= shown or shown <= wanted


def test_a_folded_row_shows_frames_from_all_through_the_video():
    assert FrameGrid(range(60), WIDE).unfolded(wanted=()) == set(range(0, 60, 4))
