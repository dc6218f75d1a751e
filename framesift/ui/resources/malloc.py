"""Keeping glibc from holding on to freed memory. On other systems these do nothing."""

import ctypes
import platform

M_ARENA_MAX = -8  # from malloc.h


def share_one_arena() -> None:
    """Make all threads allocate from one heap. Call it before they start.

    Every job is a new thread, and glibc spreads threads over eight arenas a core. Each of those
    can keep 64 MB of freed memory at its top, which `malloc_trim` returns only for the first.
    """
    if _has_glibc():
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Give the system back the memory that has been freed."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"
