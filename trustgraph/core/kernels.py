"""How every kernel is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """numba's `njit`, releasing the GIL, and cached on disk if there is a place to write. Takes `njit`'s options."""
    if function is None:
        return partial(compiled, **options)
    try:
        return njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # numba found no writable folder, as in a read-only container.
        return njit(nogil=True, **options)(function)
