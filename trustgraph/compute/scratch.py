"""Scratch memory for kernels. Fresh memory for a whole graph costs more than a small call does."""

from collections import deque
from typing import Any, Generic, TypeVar

Memory = TypeVar("Memory")


class ScratchPool(Generic[Memory]):
    """Each call hands its memory on to a later one. Threads may share a pool, and a pickled one is empty."""

    def __init__(self) -> None:
        self._spare: deque[Memory] = deque()

    def __reduce__(self) -> tuple[Any, ...]:
        return ScratchPool, ()

    def take(self) -> Memory | None:
        try:
            return self._spare.pop()
        except IndexError:
            return None

    def hand_on(self, memory: Memory) -> None:
        """Not after an error, which may have left it dirty."""
        self._spare.append(memory)
