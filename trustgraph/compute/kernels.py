"""How every kernel is compiled, and when it isn't."""

import sys
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np
from numba import njit
from numba.core.registry import cpu_target
from numba.extending import is_jitted

MOST_INTERPRETED_CELLS = 2304


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """numba's `njit`, releasing the GIL, and cached on disk if there is a place to write. Takes `njit`'s options."""
    if function is None:
        return partial(compiled, **options)
    try:
        return njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # numba found no writable folder, as in a read-only container.
        return njit(nogil=True, **options)(function)


def uncounted(function: Callable[..., Any]) -> Any:
    """For a kernel that makes no array. Passing many arrays, and counting references to them, can take longer than a
    short call's work. A division by zero raises no error."""
    return compiled(function, _nrt=False, forceinline=True, error_model="numpy")


def run(kernel: Any, *arguments: Any) -> Any:
    """Call a kernel. With little to do it runs as plain Python, which is done long before numba would have compiled it.

    The choice goes by the arguments alone, so the same input always rounds alike.
    """
    if _cells(arguments) > MOST_INTERPRETED_CELLS:
        return kernel(*arguments)
    with np.errstate(all="ignore"):
        return _plain(kernel)(*arguments)


def load_compiler() -> None:
    """numba imports most of itself only for its first kernel."""
    cpu_target.target_context.refresh()


def _cells(value: Any) -> int:
    """Named tuples are scratch memory or tables to look things up in, which are no measure of the work."""
    return sum(map(_cells, value)) if type(value) is tuple else getattr(value, "size", 1)


def _plain(kernel: Any) -> Any:
    return _interpreted(kernel.__module__)[kernel.__name__]


@cache
def _interpreted(module: str) -> dict[str, Any]:
    """A module's names, with each kernel's own function in its place."""
    names = dict(vars(sys.modules[module]))
    for name, value in names.items():
        if is_jitted(value):
            names[name] = FunctionType(value.py_func.__code__, names) if value.__module__ == module else _plain(value)
    return names
