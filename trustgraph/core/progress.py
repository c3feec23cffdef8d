"""Progress of long work. The library reports it; only a listener, such as the command line, shows it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]


def silent(name: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


_listener: ContextVar[Listener] = ContextVar("progress_listener", default=silent)


def task(name: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Use as `with task("Writing", n) as advance`, and call `advance(steps)` from any thread."""
    return _listener.get()(name, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of long work inside a `with` block to a listener.

    Args:
        listener: It gets a task's name and its total, or None, and gives a context manager that yields a function
            to call with the steps done.

    Returns:
        A context manager.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
