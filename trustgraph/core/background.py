"""Being a good neighbour, for threads that work while others answer."""

import ctypes
import os
import sys
import threading
from contextlib import suppress

_NICENESS = 10


def yield_to_others() -> None:
    """Lower the priority of this thread, and of those that it starts. Only Linux gives each thread its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + _NICENESS)


def give_memory_back() -> None:
    """glibc keeps what each thread has freed, which after a few passes over a graph is more than is in use."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
