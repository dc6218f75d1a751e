import itertools

import pytest

from framesift.batches import batches_ahead


def test_a_batch_that_never_fills_can_be_stopped():
    def stop():
        raise InterruptedError

    endless = (None for _ in itertools.count())
    with pytest.raises(InterruptedError):
        next(batches_ahead(endless, 10**9, stop))
    assert list(endless) == []
