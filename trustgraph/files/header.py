"""Where a table's rows begin, and what its columns are called. A row that may be data is never dropped unasked."""

import logging
import re
from dataclasses import dataclass
from statistics import mode

from trustgraph.core.columns import position_of
from trustgraph.core.errors import some_of
from trustgraph.core.kinds import KINDS
from trustgraph.core.numbers import looks_like_number
from trustgraph.core.table import Origin
from trustgraph.files.first_row import is_header, is_value
from trustgraph.files.records import COMMENT_MARKS, Row

log = logging.getLogger(__name__)

TITLE_ROWS = 30


@dataclass(frozen=True)
class Header:
    """The columns' names, if any, their number, and the last line that isn't part of the data."""

    names: list[str] | None
    width: int
    last_line: int


def names_columns(cells: list[str], origin: Origin) -> bool:
    """Whether a row holds the names that the user gave, or else the usual names of two ids."""
    kind = origin.kind
    if given := [name for name in origin.options.choice(kind).values() if isinstance(name, str)]:
        return all(position_of(name, cells) is not None for name in given)
    if any(map(looks_like_number, cells)) and not (kind.value and kind.named(kind.value, cells)):
        return False
    return any(other.has_ids(cells) for other in (kind, KINDS["edges"], KINDS["ratings"]))


def find_header(head: list[Row], origin: Origin, spaced: bool) -> Header:
    """`head` is the file's first rows, not all of them comments. `spaced` says that spaces separate cells."""
    rows = [row for row in head if not row.marked]
    width = mode(len(row.cells) for row in rows[len(rows) // 2 :])
    known = [at for at, row in enumerate(rows[:TITLE_ROWS]) if names_columns(row.cells, origin)]
    fitting = [at for at in known if len(rows[at].cells) == width]
    # Split at its spaces, a title such as "Ratings by user and item" holds the usual names too.
    if known := fitting or [at for at in known if not spaced or len(rows[at].cells) < width]:
        header = rows[known[0]]
        _check_titles(rows[: known[0]], header, rows[known[0] + 1 :], origin)
        _note_titles(rows[: known[0]], origin)
        return Header(header.cells, len(header.cells), header.line)
    titles = _titles(rows, width, spaced)
    _note_titles(titles, origin)
    top, *body = rows[len(titles) :]
    for comment in reversed([row for row in head if row.line < top.line and row.marked][-TITLE_ROWS:]):
        if names := _names_in_comment(comment, width, origin):
            return Header(names, width, max(comment.line, titles[-1].line if titles else 0))
    if is_header(top, body, origin):
        if spaced and origin.options.header is None and not _in_usual_order(top.cells, origin):
            as_header = origin.option("header", True)
            raise origin.error(top.line, f"if it is a title, put # before it; if it is a header, use {as_header}")
        return Header(top.cells, len(top.cells), top.line)
    # Without the empty columns at the end, a cell that turns up there much later is refused and not overlooked.
    while width > 2 and not any(any(row.cells[width - 1 : width]) for row in (top, *body)):
        width -= 1
    return Header(None, width, titles[-1].line if titles else 0)


def _in_usual_order(cells: list[str], origin: Origin) -> bool:
    """False for a title such as "Epinions user ratings", which as a header would swap users and items."""
    return all(origin.kind.named(role, cells) in ([], [at]) for at, role in enumerate(origin.kind.roles[: len(cells)]))


def _cells_of(rows: list[Row]) -> set[str]:
    return {cell for row in rows for cell in row.cells if cell}


def _check_titles(titles: list[Row], header: Row, body: list[Row], origin: Origin) -> None:
    for title in titles:
        is_full = len(title.cells) == len(header.cells) and all(title.cells[:2])
        if is_full and (any(map(looks_like_number, title.cells[2:])) or title.cells[0] in _cells_of(body)):
            raise origin.error(title.line, f"it looks like data, but the header is below it, at {header.line}")


def _note_titles(titles: list[Row], origin: Origin) -> None:
    if titles:
        texts = [" ".join(title.cells).strip() for title in titles]
        log.info("%s: skipped the title above the table: %s.", origin.name, some_of(texts, 3))


def _titles(rows: list[Row], width: int, spaced: bool) -> list[Row]:
    """Leading rows that don't have the table's shape, and don't start with one of its ids."""
    top = 0
    while top < min(TITLE_ROWS, len(rows) - 1) and (len(rows[top].cells) != width or not all(rows[top].cells[:2])):
        top += 1
    ids = _cells_of(rows[top:])
    for at, row in enumerate(rows[:top]):
        filled = [cell for cell in row.cells if cell]
        stands_apart = rows[top].line - row.line > top - at
        is_prose = spaced and (len(filled) > width or looks_like_number(rows[top].cells[0]))
        if filled[0] in ids or is_value(filled[0]) or not (len(filled) == 1 or stands_apart or is_prose):
            return rows[:at]
    return rows[:top]


def _names_in_comment(comment: Row, width: int, origin: Origin) -> list[str] | None:
    """The names in `# FromNodeId ToNodeId Sign`, `#user,item,rating` or `% columns: from to`."""
    cells = [comment.cells[0].lstrip(COMMENT_MARKS + " "), *comment.cells[1:]]
    words = re.findall(r"[^\s,;|]+", " ".join(cells).rpartition(":")[2])
    tries = (words,) if any(":" in cell for cell in cells) else (cells, words)
    return next((names for names in tries if len(names) == width and names_columns(names, origin)), None)
