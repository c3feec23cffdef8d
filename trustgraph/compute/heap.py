"""How a process that runs for long gets its memory from glibc. With another C library, nothing is done."""

import ctypes
from contextlib import suppress

# M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD.
_OPTIONS = {-8: 1, -3: 2**25, -1: 2**29}


def share_between_threads() -> None:
    """Each thread would keep what it has freed. To hand it all back is slow, as each edit copies arrays by user."""
    for option, value in _OPTIONS.items():
        _call("mallopt", option, value)


def hand_back() -> None:
    """After work that has freed much."""
    _call("malloc_trim", 0)


def _call(function: str, *arguments: int) -> None:
    with suppress(AttributeError, OSError, TypeError):
        getattr(ctypes.CDLL(None), function)(*arguments)
