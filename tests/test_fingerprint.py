"""The one test of "the same file"."""

import os
import shutil

import numpy as np
import pytest

from framesift.fingerprint import MOST_BYTES_READ, fingerprint

SIZES = [1000, MOST_BYTES_READ, MOST_BYTES_READ + 1, 3 * MOST_BYTES_READ]
LONG_AGO = (10**18, 10**18)


def write(path, size, seed=0):
    path.write_bytes(np.random.default_rng(seed).bytes(size))
    os.utime(path, ns=LONG_AGO)
    return path


@pytest.mark.parametrize("size", SIZES)
def test_other_content_of_the_same_size_and_date_is_noticed(tmp_path, size):
    before = fingerprint(write(tmp_path / "a.mp4", size))
    assert fingerprint(write(tmp_path / "a.mp4", size, seed=1)) != before


@pytest.mark.parametrize("size", SIZES)
def test_one_changed_byte_is_noticed_wherever_it_is(tmp_path, size):
    path = write(tmp_path / "a.mp4", size)
    before = fingerprint(path)
    for position in [0, size - 1, *np.random.default_rng(0).integers(size, size=4)]:
        with write(path, size).open("r+b") as file:
            file.seek(position)
            byte = file.read(1)[0]
            file.seek(position)
            file.write(bytes([byte ^ 1]))
        assert fingerprint(path) != before


@pytest.mark.parametrize("size", SIZES)
def test_a_file_that_is_moved_or_copied_with_its_date_is_the_same(tmp_path, size):
    path = write(tmp_path / "a.mp4", size)
    before = fingerprint(path)
    assert fingerprint(shutil.copy2(path, tmp_path / "copy.mp4")) == before
    assert fingerprint(path.rename(tmp_path / "moved.mp4")) == before


def test_stored_fingerprints_stay_valid(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"abc")
    assert fingerprint(path) == "ba7816bf8f01cfea414140de5dae2223"
    path.write_bytes(bytes(range(251)) * 20_000)
    os.utime(path, ns=LONG_AGO)
    assert fingerprint(path) == "3d30b3073aa251e390aac7e79f0855b9"


def test_what_is_not_a_file_has_none(tmp_path):
    assert fingerprint(tmp_path / "missing.mp4") is None
    assert fingerprint(tmp_path) is None
