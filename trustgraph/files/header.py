"""Where a table's rows begin, and what its columns are called. A row that may be data is never dropped unasked."""

import logging
import re
from collections import Counter
from itertools import takewhile
from statistics import mode
from typing import NamedTuple

from trustgraph.core.errors import InputError, some_of
from trustgraph.files.records import COMMENT_MARKS, Row
from trustgraph.tables.columns import FLAG, position_of
from trustgraph.tables.kinds import INPUT_KINDS, LABEL, plain_name
from trustgraph.tables.numbers import looks_like_number
from trustgraph.tables.table import Origin
from trustgraph.tables.times import looks_like_time

log = logging.getLogger(__name__)

TITLE_ROWS = 30
# Ids such as u17 and ann@example.org have one, and few column names do.
_has_digit = re.compile(r"[\d@]").search


class Header(NamedTuple):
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
    return any(other.has_ids(cells) for other in (kind, INPUT_KINDS["edges"], INPUT_KINDS["ratings"]))


def find_header(head: list[Row], origin: Origin, spaced: bool) -> Header:
    """`head` is the file's first rows, not all of them comments. `spaced` says that spaces separate cells."""
    rows = [row for row in head if not row.marked]
    width = mode(len(row.cells) for row in rows[len(rows) // 2 :])
    if [cell for cell in rows[0].cells if cell] == [row.cells[0] for row in rows[1:]] and width == len(rows) > 2:
        raise InputError(f"{origin.name} is a matrix, with the same ids across and down: save a row for each pair.")
    at = next(at for at, row in enumerate(rows) if len(row.cells) in (width - 1, width))
    if len(rows[at].cells) == width - 1 > 1 and at < TITLE_ROWS and _has_row_names(rows[at], rows[at + 1 :], origin):
        _skip(rows[:at], origin)
        return Header(["", *rows[at].cells], width, rows[at].line)
    known = [at for at, row in enumerate(rows[:TITLE_ROWS]) if names_columns(row.cells, origin)]
    fitting = [at for at in known if len(rows[at].cells) == width]
    # Split at its spaces, a title such as "Ratings by user and item" holds the usual names too.
    if known := fitting or [at for at in known if not spaced or len(rows[at].cells) < width]:
        header, ids = rows[known[0]], {cell for row in rows[known[0] + 1 :] for cell in row.cells}
        for title in rows[: known[0]]:
            is_full = len(title.cells) == len(header.cells) and all(title.cells[:2])
            if is_full and (any(map(looks_like_number, title.cells[2:])) or title.cells[0] in ids):
                raise origin.error(title.line, f"it looks like data, but the header is below it, at {header.line}")
        _skip(rows[: known[0]], origin)
        return Header(header.cells, len(header.cells), header.line)
    titles = list(takewhile(lambda row: _is_title(row, rows, width, spaced), rows[:-1][:TITLE_ROWS]))
    last_line = _skip(titles, origin)
    top, *body = rows[len(titles) :]
    for comment in reversed([row for row in head if row.line < top.line and row.marked][-TITLE_ROWS:]):
        if names := _names_in_comment(comment, width, origin):
            return Header(names, width, max(comment.line, last_line))
    if _is_header(top, body, origin, spaced) if origin.options.header is None else origin.options.header:
        return Header(top.cells, len(top.cells), top.line)
    # Without the empty columns at the end, a cell that turns up there much later is refused and not overlooked.
    while width > 2 and not any(any(row.cells[width - 1 : width]) for row in (top, *body)):
        width -= 1
    return Header(None, width, last_line)


def _has_row_names(top: Row, body: list[Row], origin: Origin) -> bool:
    """R writes a name before each row, and none for that column in the header."""
    names = {row.cells[0] for row in body if row.cells[-1] and (row.quoted or row.cells[0].isdecimal())}
    if len(names) < len(body) or any(map(_is_value, top.cells)) or origin.options.header is False:
        return False
    if top.quoted or origin.options.header or names_columns(top.cells, origin):
        return True
    raise _doubt(top, origin)


def _doubt(top: Row, origin: Origin) -> InputError:
    either = f"{origin.option('header', True)} if it is one, {origin.option('header', False)} if it is data"
    return origin.error(top.line, f"it may be a header ({some_of(top.cells)}): use {either}, or put # before a title")


def _is_header(top: Row, body: list[Row], origin: Origin, spaced: bool) -> bool:
    """A row of unknown names is a header if two signs set it apart from the rows below. With one, the user says."""
    kind, cells, choice = origin.kind, top.cells, origin.options.choice(origin.kind)
    roles = kind.ids[bool(origin.owner) :]
    places = [at - 1 if isinstance(at := choice.get(role), int) else usual for usual, role in enumerate(roles)]
    ids, others = ([cell for at, cell in enumerate(cells) if (at in places) == side] for side in (True, False))
    pairs = [{cell for at, cell in enumerate(row.cells) if cell and at in places} for row in body]
    uses = Counter(id for pair in pairs for id in pair)
    odd = {at for at, cell in enumerate(cells) if cell and _stands_out(cell, at, body)}
    if any(id in uses for id in ids) or any(map(_is_value, others)):
        # pandas writes 0,1,2 for columns that have no names.
        is_numbering = [cell for cell in cells if cell][:3] == ["0", "1", "2"] or cells == ["", "0", "1"]
        signs = int(is_numbering or (odd.issuperset(places) and uses.keys().isdisjoint(ids)))
    else:
        # Pairs to look up have no value. They need no such care: a header among them is reported as unknown ids.
        linked = kind.value and sum(any(uses[id] > 1 for id in pair) for pair in pairs) > 0.8 * len(pairs)
        signs = len(odd) - (len(odd) == 2 and len(body) < 3) + bool(linked and not any(map(_has_digit, ids)))
        signs += any(kind.named(role, cells) for role in kind.roles)
        signs += any(plain_name(cell).removesuffix("id") in kind.roles for cell in cells)
        signs += 2 * any(
            LABEL.fullmatch(plain_name(cell)) and not any(cell in row.cells for row in body) for cell in others
        )
        # A word that no row repeats may name a column of labels.
        signs = signs or (kind.name == "edges" and any(others) and not any(others[0] in row.cells for row in body))
    # As a header, a title such as "Epinions user ratings" would swap users and items.
    moved = spaced and any(kind.named(role, cells) not in ([], [at]) for at, role in enumerate(roles))
    if signs == 1 or (signs and moved):
        raise _doubt(top, origin)
    return signs > 1


def _stands_out(cell: str, at: int, body: list[Row]) -> bool:
    below = [row.cells[at] for row in body[:200] if any(row.cells[at : at + 1])]
    lacks = any(not test(cell) and len([*filter(test, below)]) > 0.9 * len(below) for test in (_is_value, _has_digit))
    return lacks or bool(below and _has_digit(cell) and not _is_value(cell) and not any(map(_has_digit, below)))


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell) or bool(FLAG.fullmatch(cell))


def _skip(titles: list[Row], origin: Origin) -> int:
    """Note the titles, and return the last of their lines."""
    if texts := [" ".join(title.cells).strip() for title in titles]:
        log.info("%s: skipped the title above the table: %s.", origin.name, some_of(texts, 3))
    return titles[-1].line if titles else 0


def _is_title(row: Row, rows: list[Row], width: int, spaced: bool) -> bool:
    """One cell, or more words than the table has columns, that starts with neither a number nor an id."""
    filled = [cell for cell in row.cells if cell]
    is_prose = spaced and len(filled) != width and (len(filled) > width or looks_like_number(rows[-1].cells[0]))
    is_id = _is_value(filled[0]) or any(filled[0] in other.cells for other in rows if other is not row)
    return (len(filled) == 1 < width or is_prose) and not is_id


def _names_in_comment(comment: Row, width: int, origin: Origin) -> list[str] | None:
    """The names in `# FromNodeId ToNodeId Sign`, `#user,item,rating`, `% columns: from to` or `#domain,#severity`."""
    is_tight = len(comment.cells) == width > 1 and re.match(r"[#%]\w", comment.cells[0])
    # Were the row below taken for the header that the user speaks of, it would be lost.
    is_meant = origin.options.header or all(cell[:1] == "#" for cell in comment.cells)
    if is_tight and is_meant and origin.options.header is not False and not any(map(_is_value, comment.cells)):
        return [cell.lstrip(COMMENT_MARKS) for cell in comment.cells]
    cells = [comment.cells[0].lstrip(COMMENT_MARKS + " ").rpartition(": ")[2], *comment.cells[1:]]
    tries = cells, re.findall(r"[^\s,;|]+", " ".join(cells).rpartition(": ")[2])
    return next((names for names in tries if len(names) == width and names_columns(names, origin)), None)
