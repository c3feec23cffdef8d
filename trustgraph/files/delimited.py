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
from trustgraph.files import limits
from trustgraph.files.formats import refuse_adjacency
from trustgraph.files.header import TITLE_ROWS, names_columns
from trustgraph.files.records import COMMENT_MARKS, Records, starts_with_mark
from trustgraph.tables.numbers import looks_like_number
from trustgraph.tables.table import Origin, first

SPACES = " "
# Earlier ones win ties: ids often hold a comma or a space, and seldom a tab.
_MARKS = ("\t", ";", ",", "|", "::")
_SPELLED = {"tab": "\t", "\\t": "\t", "space": SPACES}
_QUOTED = re.compile(r'(?<![^\s,;|:])"(?>[^"]*(?:""[^"]*)*)"')
_SAMPLE_LINES = 200
_BLOCK = 2_000_000
# It holds a quoted cell's place, and text with a NUL of its own is refused.
_PLACE = "\0"
_UNCLOSED = "a quote opens and never closes"


def read_blocks(file: io.BufferedReader, origin: Origin) -> Iterator[str]:
    """A file's text, unpacked and within the limits."""
    if file.seekable():
        # A dry run finds a cut or oversized file in seconds, before any memory is spent on it.
        for _ in _blocks(file, origin):
            pass
        file.seek(0)
    return _blocks(file, origin)


def read_delimited(head: str, blocks: Iterator[str], origin: Origin) -> tuple[str, Iterator[Records]]:
    """The separator, and the rows that aren't empty. `head` is the first block."""
    separator = _separator(head, origin)
    return separator, _records(chain([head], blocks), separator, origin)


def _separator(text: str, origin: Origin) -> str:
    """Whichever mark makes the lines look most like two ids and a number."""
    if (given := origin.options.use("separator")) is not None:
        if not re.fullmatch(r'[^"\r\n\0]+', given) or (given != given.strip() and len(given) > 1):
            raise InputError(f"{given!r} can't separate cells: give a character, tab or space.")
        return _SPELLED.get(given, given)
    lines = _sample(text)
    # Titles stand at the top, so the lower half speaks for the table.
    body = lines[len(lines) // 2 :]
    marks = [mark for mark in _MARKS if 2 * sum(mark in line for line in body) >= len(body)]
    if not marks and origin.owner and not all(looks_like_number(line.split()[-1]) for line in body):
        return ","
    if not marks or all(_spaced_numbers(line, marks) for line in body):
        refuse_adjacency(origin.name, lines)
        return SPACES
    return max(marks, key=lambda mark: _fit(lines, body, mark, origin)) if body else ","


def _sample(text: str) -> list[str]:
    unquoted = _QUOTED.sub(lambda cell: re.sub(r"[^\w.]", "_", cell.group()).strip("_") or "_", text[:300_000])
    lines = [line for line in re.split(r"[\r\n]+", unquoted) if line.strip(" \t,;|")]
    rows = [line for line in lines if line.lstrip()[:1] not in COMMENT_MARKS]
    return (rows or lines)[:_SAMPLE_LINES]


def _spaced_numbers(line: str, marks: list[str]) -> bool:
    """`1 2<tab>3` and `ann film 3,5` hold another mark, yet spaces separate their cells."""
    cells = line.split()
    if len(cells) < 3 or not looks_like_number(cells[2]):
        return False
    if "\t" in marks:
        return " " in line.strip() and len(line.split("\t")) < 3 and all(map(looks_like_number, cells[:2]))
    return marks == [","] and "," not in cells[0] + cells[1]


def _fit(lines: list[str], body: list[str], mark: str, origin: Origin) -> tuple[bool, bool]:
    rows = [[cell.strip() for cell in line.split(mark)] for line in body]
    has_header = any(names_columns(line.split(mark), origin) for line in lines[:TITLE_ROWS] if mark in line)
    return has_header, 2 * sum(any(map(looks_like_number, row[2:])) for row in rows) > len(rows)


def _blocks(file: io.BufferedReader, origin: Origin) -> Iterator[str]:
    """Pieces of text that end at a line's end."""
    encoding = origin.options.use("encoding") or "utf-8"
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
    places = pc.equal(cells, _PLACE)
    if len(quoted):
        count = {end: pc.count_substring(quoted, end).to_numpy() for end in ("\n", "\r", "\r\n")}
        breaks = by_row(np.flatnonzero(places), count["\n"] + count["\r"] - count["\r\n"])
        lines += np.cumsum(breaks) - breaks
        lengths = lengths + by_row(np.flatnonzero(places), pc.utf8_length(quoted))
        cells = pc.replace_with_mask(cells, places, pc.replace_substring(quoted, '""', '"'))
    if (too_long := lengths > limits.MAX_LINE_LENGTH).any():
        raise origin.error(lines[first(too_long)], limits.LONG_LINE, LimitError)
    if unclosed.any():
        raise origin.error(lines[first(unclosed)], _UNCLOSED)
    return Records(cells, np.asarray(places), starts, np.diff(offsets), lines, marked)
