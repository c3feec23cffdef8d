"""Blanking what deleted data leaves in a stopped database's record files.

Neo4j only flags a record as free, and an overwritten value moves to a new record, so Cypher can't reach these bytes.
Neo4j never reads them. The layouts are those of `FORMAT`; use this on a copy only.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

FORMAT = "record-aligned-1.1"
_PAGE = 8192
_PAGES_AT_ONCE = 1024
_BLOCKS = 4
_LONG, _DOUBLE, _SHORT_TEXT, _SHORT_LIST, _POINT, _TEMPORAL = 6, 8, 11, 12, 13, 14
# By the number of a short text's encoding. An unknown one is taken to fill its record.
_BITS_PER_CHARACTER = np.array([8, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 4, 4, *[256] * 19])


def blank_free_space(database: Path) -> None:
    _rewrite(database / "neostore.relationshipstore.db", 34, _blank_relationships)
    _rewrite(database / "neostore.propertystore.db", 41, _blank_properties)
    texts = database / "neostore.propertystore.db.strings"
    # This file's first record holds the size of its records.
    _rewrite(texts, int(np.fromfile(texts, ">i4", count=1)[0]), _blank_texts, reserved=1)


def _rewrite(path: Path, size: int, blank: Callable[[np.ndarray], None], reserved: int = 0) -> None:
    used = _PAGE // size * size  # No record crosses a page's end.
    with path.open("r+b") as file:
        while chunk := file.read(_PAGE * _PAGES_AT_ONCE):
            start = file.tell() - len(chunk)
            pages = np.frombuffer(chunk, np.uint8).reshape(-1, _PAGE).copy()
            records = pages[:, :used].reshape(-1, size)
            blank(records[0 if start else reserved :])
            pages[:, :used] = records.reshape(len(pages), used)
            file.seek(start)
            file.write(pages.tobytes())


def _blank_relationships(records: np.ndarray) -> None:
    records[records[:, 0] & 1 == 0] = 0


def _blank_texts(records: np.ndarray) -> None:
    """A record is a flag and a length in 4 bytes, a pointer in 4 more, and then a piece of a long text."""
    head = records[:, :4].copy().view(">u4")
    ends = np.where(head >> 28 & 1, 8 + (head & 0xFFFFFF), 0)
    records[np.arange(records.shape[1]) >= ends] = 0


def _blank_properties(records: np.ndarray) -> None:
    """A record is 9 bytes of pointers and four blocks of 8. A zero block where a value would start ends its values."""
    blocks = records[:, 9:].copy().view(">i8")
    next_value, ended = np.zeros(len(blocks), np.int64), np.zeros(len(blocks), bool)
    for at in range(_BLOCKS):
        block, starts = blocks[:, at], next_value == at
        ended |= starts & (block == 0)
        next_value[starts] += _blocks_of_value(block[starts])
        block[ended] = 0
    records[:, 9:] = blocks.view(np.uint8)


def _blocks_of_value(first: np.ndarray) -> np.ndarray:
    """How many blocks a value takes, given its first. `_BLOCKS` stands for any that leave no room for a trace."""
    kind, detail = first >> 24 & 15, first >> 28 & 15
    text_bits = 39 + (first >> 33 & 63) * _BITS_PER_CHARACTER[first >> 28 & 31]
    list_bits = 44 + (first >> 32 & 63) * np.where(first >> 38 & 63, first >> 38 & 63, 64)
    cases = [
        (kind == _LONG, 2 - (detail & 1)),
        (kind == _DOUBLE, 2),
        (kind == _SHORT_TEXT, (text_bits + 63) // 64),
        (kind == _SHORT_LIST, (list_bits + 63) // 64),
        ((kind == _TEMPORAL) & np.isin(detail, (1, 2)), 2 - (first >> 32 & 1)),  # A date, or a local time.
        ((kind == _TEMPORAL) & np.isin(detail, (3, 4)), 2),  # A local date and time, or a zoned time.
        (kind >= _POINT, _BLOCKS),
    ]
    return np.select([case for case, _ in cases], [blocks for _, blocks in cases], 1)
