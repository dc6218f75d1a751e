"""The server's memory."""

import platform
import subprocess
import sys

import pytest

THREADS_THAT_FREE_ALL = """
import threading, numpy as np, psutil
from framesift.ui import launch, room

def hold_and_free(together):
    arrays = [np.ones(megabytes * 2**20, np.uint8) for megabytes in (4, 8, 12)]
    together.wait()

launch(block=False)
np.ones(30 * 2**20, np.uint8)  # from now on, glibc takes blocks of this size from its heaps
before, together = psutil.Process().memory_info().rss, threading.Barrier(12)
threads = [threading.Thread(target=hold_and_free, args=[together]) for _ in range(12)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
room.return_freed_memory()
print((psutil.Process().memory_info().rss - before) // 2**20)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps it")
def test_what_ended_jobs_have_freed_goes_back_to_the_system():
    output = subprocess.check_output([sys.executable, "-c", THREADS_THAT_FREE_ALL], text=True)
    assert int(output.split()[-1]) < 100, "of the 288 MB that were freed"
