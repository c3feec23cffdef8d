"""Scratch memory for kernels. Fresh memory for a whole graph costs more than a small call does."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

Memory = TypeVar("Memory")


class ScratchPool(Generic[Memory]):
    """Each call hands its memory on to a later one. Threads may share a pool, and a pickled one is empty."""

    def __init__(self) -> None:
        self._spare: deque[Memory] = deque()

    def __reduce__(self) -> tuple[Any, ...]:
        return ScratchPool, ()

    @contextmanager
    def borrowed(self, fits: Callable[[Memory], bool], new: Callable[[], Memory]) -> Iterator[Memory]:
        """After an error the memory may be dirty, so it isn't handed on."""
        try:
            memory = self._spare.pop()
        except IndexError:
            memory = new()
        if not fits(memory):
            memory = new()
        yield memory
        self._spare.append(memory)
