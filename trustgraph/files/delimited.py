"""Delimited text as records, a block at a time.

Arrow's CSV reader can't split on runs of spaces, and neither it nor pandas' tells a quoted cell from a bare one,
which is what keeps `" ann"` and `"#tag"` apart from padding and comments. So one regular expression lifts out the
quoted cells, and Arrow splits the rest.
"""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError, LimitError
from trustgraph.core.table import Origin, first
from trustgraph.files import limits
from trustgraph.files.records import Records, starts_with_mark
from trustgraph.files.separators import SPACES, separator_of

_BLOCK = 2_000_000
# It holds a quoted cell's place, and text with a NUL of its own is refused.
_PLACE = "\0"
_UNCLOSED = "a quote opens and never closes"


def read_delimited(file: io.BufferedReader, origin: Origin) -> tuple[str, Iterator[Records]]:
    """The separator, and the rows that aren't empty."""
    if file.seekable():
        # A dry run finds a cut or oversized file in seconds, before any memory is spent on it.
        for _ in _blocks(file, origin):
            pass
        file.seek(0)
    blocks = _blocks(file, origin)
    head = next(blocks, "")
    separator = separator_of(head, origin)
    return separator, _records(chain([head], blocks), separator, origin)


def _blocks(file: io.BufferedReader, origin: Origin) -> Iterator[str]:
    """Pieces of text that end at a line's end."""
    encoding = origin.options.encoding or "utf-8"
    hint = f"name its encoding, as in {origin.option('encoding', 'cp1252')} or {origin.option('encoding', 'utf-16')}"
    unpacked = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    try:
        text = io.TextIOWrapper(unpacked, encoding, newline="")
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding called {encoding!r}.") from None
    lines = size = 0
    try:
        while block := text.read(_BLOCK):
            rest = text.readline(limits.MAX_LINE_LENGTH + 2)
            block = (block if size else block.removeprefix("\ufeff")) + rest
            if "\0" in block:
                problem = f"it holds a NUL character, so the file is not {encoding} text; if it is text, {hint}"
                raise origin.error(lines + _line_ends(block[: block.index("\0")]) + 1, problem)
            if len(rest.rstrip("\r\n")) > limits.MAX_LINE_LENGTH:
                raise origin.error(lines + _line_ends(block.rstrip("\r\n")) + 1, limits.LONG_LINE, LimitError)
            lines, size = lines + _line_ends(block), size + len(block.encode())
            limits.check_size(origin.name, lines, size)
            yield block if block.endswith(("\n", "\r")) else block + "\n"
    except UnicodeError:
        raise InputError(f"{origin.name} is not {encoding} text: {hint}.") from None
    finally:
        if not file.closed:
            text.detach()


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _quoted_cell(separator: str) -> re.Pattern[str]:
    """Matches what leads up to a quoted cell, and its inside. A cell left open runs to the end of the text."""
    edge = r"[ \t\r\n]" if separator == SPACES else rf"(?:[\r\n]|{re.escape(separator)})"
    padding = {SPACES: "", "\t": " *"}.get(separator, r"[ \t]*")
    return re.compile(rf'({edge}{padding})"((?>[^"]*(?:""[^"]*)*))(?:"(?={padding}{edge})|\Z)')


def _records(blocks: Iterator[str], separator: str, origin: Origin) -> Iterator[Records]:
    pattern = _quoted_cell(separator)
    line, unfinished = 1, ""
    for block in blocks:
        text = unfinished + block
        parts = pattern.split("\n" + text) if '"' in text else ["\n" + text]
        unfinished = "" if parts[-1] else _pop_open_row(parts)
        records = _split(parts, separator, line, origin)
        yield records.where(records.filled_from(0))
        line += _line_ends(text) - _line_ends(unfinished)
        if len(unfinished) > limits.MAX_LINE_LENGTH:
            raise origin.error(line, f"{_UNCLOSED}, or {limits.LONG_LINE}", LimitError)
    if unfinished:
        raise origin.error(line, _UNCLOSED)


def _pop_open_row(parts: list[str]) -> str:
    """Take off the last row, whose quoted cell goes on in the next block, and return its text."""
    backwards = [parts.pop(), parts.pop(), '"']
    while True:
        lead = parts.pop()
        bare = parts.pop() + lead
        if end := max(bare.rfind("\n"), bare.rfind("\r")) + 1:
            parts.append(bare[:end])
            return bare[end:] + "".join(reversed(backwards))
        backwards += [bare, f'"{parts.pop()}"']


def _split(parts: list[str], separator: str, line: int, origin: Origin) -> Records:
    """`parts` is bare text, what leads up to a quoted cell, the cell, bare text, and so on."""
    quoted = pa.array(parts[2::3], pa.string())
    parts[2::3] = [_PLACE] * len(quoted)
    bare = "".join(parts)[1:].replace("\r\n", "\n").replace("\r", "\n")
    texts = pc.split_pattern(pa.array([bare.removesuffix("\n")]), "\n").flatten()
    if separator == SPACES:
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
    else:
        rows = pc.split_pattern(texts, separator)
    cells, offsets = pc.utf8_trim_whitespace(rows.flatten()), rows.offsets.to_numpy()
    starts, marked = offsets[:-1], starts_with_mark(cells.take(offsets[:-1]))
    lines, lengths = line + np.arange(len(texts), dtype=np.int32), pc.utf8_length(texts).to_numpy()

    def by_row(places: np.ndarray, amounts: pa.Array) -> np.ndarray:
        return np.bincount(np.searchsorted(starts, places, "right") - 1, amounts, len(starts)).astype(np.int32)

    opens = np.flatnonzero(pc.starts_with(cells, '"'))
    unclosed = (by_row(opens, pc.equal(pc.count_substring(cells.take(opens), '"'), 1)) > 0) & ~marked
    if len(quoted):
        places = pc.equal(cells, _PLACE)
        count = {end: pc.count_substring(quoted, end).to_numpy() for end in ("\n", "\r", "\r\n")}
        breaks = by_row(np.flatnonzero(places), count["\n"] + count["\r"] - count["\r\n"])
        lines += np.cumsum(breaks) - breaks
        lengths = lengths + by_row(np.flatnonzero(places), pc.utf8_length(quoted))
        cells = pc.replace_with_mask(cells, places, pc.replace_substring(quoted, '""', '"'))
    if (too_long := lengths > limits.MAX_LINE_LENGTH).any():
        raise origin.error(lines[first(too_long)], limits.LONG_LINE, LimitError)
    if unclosed.any():
        raise origin.error(lines[first(unclosed)], _UNCLOSED)
    return Records(cells, starts, np.diff(offsets), lines, marked)
