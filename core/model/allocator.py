"""Settings for glibc's allocator that suit many large, short-lived tensors.

They hold for the whole process, so only the command and the server make them.
"""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from malloc.h


def keep_freed_memory() -> None:
    """By default each large tensor goes back to the system, and page faults take a tenth of a pass."""
    _set({_TRIM_THRESHOLD: 512 * 2**20, _MMAP_THRESHOLD: 32 * 2**20})


def share_one_heap() -> None:
    """Before threads start. With a heap for each, a server's memory creeps up long after its caches are full."""
    _set({_ARENA_MAX: 1})


def _set(options: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)
