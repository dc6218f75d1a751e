import itertools

import pytest

from framesift.batches import batches_ahead
from framesift.progress import report


def stop():
    raise InterruptedError


def test_a_batch_that_never_fills_can_be_stopped():
    endless = (None for _ in itertools.count())
    with pytest.raises(InterruptedError):
        next(batches_ahead(endless, 10**9, stop))
    assert list(endless) == []


def test_an_item_that_takes_for_ever_is_stopped_at_its_next_report():
    def never_found():
        for done in itertools.count():
            report("Looking", done, None)
        yield

    with pytest.raises(InterruptedError):
        next(batches_ahead(never_found(), 1, stop))
