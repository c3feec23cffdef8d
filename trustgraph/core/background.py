"""For a process that works in the background while it answers."""

import ctypes
import os
import sys
import threading
from contextlib import suppress

_NICENESS = 10
_M_MMAP_THRESHOLD = -3


def yield_to_others() -> None:
    """Lower the priority of this thread, and of those that it starts. Only Linux gives each thread its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + _NICENESS)


def free_arrays_at_once() -> None:
    """For the whole process. glibc would keep what each thread has freed, which soon is more than is in use."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)
