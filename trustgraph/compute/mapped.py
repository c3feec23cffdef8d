"""An object that is mostly arrays, in a file from which they are mapped and not copied.

The file has the arrays' bytes alone. All else is in an *outline*: a pickle that can make only the classes that its
reader lists, and that has each array's checksum.
"""

import io
import mmap
import os
import pickle
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from trustgraph.compute.growing import RowStore, capacity_for

_ALIGNMENT = 64


def write_mapped(file: BinaryIO, value: object, left_out: Mapping[str, object]) -> bytes:
    """Returns the outline. The parts that are `left_out` are given again when it is read."""
    _Writer(outline := io.BytesIO(), file, left_out).dump(value)
    return outline.getvalue()


def read_mapped(path: Path, outline: bytes, classes: Iterable[type], left_out: Mapping[str, object]) -> Any:
    """None if the file is missing or damaged. A write to an array stays in this process."""
    try:
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return _Reader(outline, memory, classes, left_out).load()
    except (OSError, ValueError, TypeError, pickle.UnpicklingError):
        return None


class _Writer(pickle.Pickler):
    def __init__(self, outline: BinaryIO, file: BinaryIO, left_out: Mapping[str, object]) -> None:
        super().__init__(outline)
        self._file, self._names = file, {id(part): name for name, part in left_out.items()}
        # Each array is held, so that no other can come to have its address.
        self._written: dict[int, tuple[np.ndarray, Any]] = {}

    def persistent_id(self, part: Any) -> Any:
        if isinstance(part, RowStore):
            spans, *columns = part.arrays
            return "rows", self._put(spans), len(columns[0]), [self._put(one, room=True) for one in columns]
        if isinstance(part, np.ndarray):
            if id(part) not in self._written:
                self._written[id(part)] = part, ("array", self._put(part))
            return self._written[id(part)][1]
        return ("left out", self._names[id(part)]) if id(part) in self._names else None

    def _put(self, values: np.ndarray, room: bool = False) -> tuple[Any, ...]:
        """The `room` is a hole in the file, which takes no space."""
        values, start = np.ascontiguousarray(values), self._file.tell()
        shape = (capacity_for(len(values)),) if room else values.shape
        self._file.write(values.data)
        size = int(np.prod(shape)) * values.itemsize
        self._file.truncate(self._file.seek(size - values.nbytes + _ALIGNMENT - size % _ALIGNMENT, os.SEEK_CUR))
        return start, values.dtype.str, shape, len(values), zlib.crc32(values.data)


class _Reader(pickle.Unpickler):
    def __init__(
        self, outline: bytes, memory: mmap.mmap, classes: Iterable[type], left_out: Mapping[str, object]
    ) -> None:
        super().__init__(io.BytesIO(outline))
        self._memory, self._left_out = memory, left_out
        self._classes = {(kind.__module__, kind.__qualname__): kind for kind in classes}
        self._arrays: dict[int, np.ndarray] = {}

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in self._classes:
            raise pickle.UnpicklingError(f"{module}.{name} isn't listed")
        return self._classes[module, name]

    def persistent_load(self, part: Any) -> Any:
        if part[0] == "rows":
            _, spans, filled, columns = part
            return RowStore.in_room(self._array(*spans), [self._array(*column) for column in columns], filled)
        return self._array(*part[1]) if part[0] == "array" else self._left_out[part[1]]

    def _array(self, start: int, dtype: str, shape: tuple[int, ...], filled: int, checksum: int) -> np.ndarray:
        if start not in self._arrays:
            values = np.frombuffer(self._memory, dtype, int(np.prod(shape)), start).reshape(shape)
            if zlib.crc32(values[:filled].data) != checksum:
                raise pickle.UnpicklingError("an array is damaged")
            self._arrays[start] = values
        return self._arrays[start]
