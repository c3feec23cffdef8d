"""Where a table's rows begin, and what its columns are called. A row that may be data is never dropped unasked."""

import logging
import re
from itertools import takewhile
from statistics import mode
from typing import NamedTuple

from trustgraph.core.errors import InputError, some_of
from trustgraph.files.records import COMMENT_MARKS, Row
from trustgraph.tables.columns import FLAG, position_of
from trustgraph.tables.kinds import INPUT_KINDS, is_numbering, plain_name
from trustgraph.tables.numbers import looks_like_number
from trustgraph.tables.table import Origin
from trustgraph.tables.times import looks_like_time

log = logging.getLogger(__name__)

TITLE_ROWS = 30
# Ids such as u17, ann@example.org and example.org have one, and few column names do.
_has_id_mark = re.compile(r"[\d@.]").search
# Words, as in `blocked_by`, `id1` and `Export 2024`.
_may_be_name = re.compile(r"[^\d@.]+[012]?|.*\s.*").fullmatch


class Header(NamedTuple):
    """The columns' names, if any, their number, and the last line that isn't part of the data."""

    names: list[str] | None
    width: int
    last_line: int


def names_columns(cells: list[str], origin: Origin) -> bool:
    """Whether a row holds the names that the user gave, or else the usual names of its ids."""
    kind = origin.kind
    if given := [name for name in origin.options.choice(kind).values() if isinstance(name, str)]:
        return all(position_of(name, cells) is not None for name in given)
    if any(map(looks_like_number, cells)) and not (kind.value and kind.named(kind.value, cells)):
        return False
    # In a list, a later word may be a label, as in `ann,friend`.
    if origin.owner and kind.listed(cells) == [0]:
        return True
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
    titles = _titles(rows, width, origin, spaced)
    last_line = _skip(titles, origin)
    top, *body = rows[len(titles) :]
    # Files that were joined repeat their header, perhaps behind a byte-order mark.
    others = [row for row in body if row.cells[1:] != top.cells[1:] or top.cells[0] not in row.cells[0]]
    if _is_known_header(top, others, origin):
        return Header(top.cells, len(top.cells), top.line)
    stated = origin.options.use("header")
    for comment in reversed([row for row in head if row.line < top.line and row.marked][-TITLE_ROWS:]):
        if names := _names_in_comment(comment, width, origin):
            return Header(names, width, max(comment.line, last_line))
    if stated or any(isinstance(column, str) for column in origin.options.choice(origin.kind).values()):
        return Header(top.cells, len(top.cells), top.line)
    # One column with no owner raises a better question later.
    if stated is None and (width > 1 or origin.owner):
        _check_is_data(top, others, origin)
    # Only some rows of a list may have a note.
    width = max(len(row.cells) for row in rows) if origin.owner else width
    # Without the empty columns at the end, a cell that turns up there much later is refused and not overlooked.
    while width > len(origin.id_roles) and not any(any(row.cells[width - 1 : width]) for row in (top, *body)):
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


def _is_known_header(top: Row, body: list[Row], origin: Origin) -> bool:
    """Words such as `user` and `other` are also values. Those stand again in their columns, as names don't."""
    if not names_columns(top.cells, origin):
        return top.cells[:2] == ["", "V1"]
    places = origin.kind.named(origin.kind.ids[0], top.cells) + origin.kind.listed(top.cells)
    recurs = any(row.cells[at : at + 1] == [top.cells[at]] for at in places for row in body)
    return not recurs or set(origin.kind.ids) <= set(map(plain_name, top.cells))


def _doubt(top: Row, origin: Origin) -> InputError:
    """Names in the option for columns say that there is a header, and say nothing of the command's other files."""
    unnamed = [role for role in origin.id_roles if role not in origin.options.choice(origin.kind)]
    is_enough = not unnamed or is_numbering(top.cells)
    header = origin.option("header", True) if is_enough else origin.columns_option(**dict.fromkeys(unnamed, "NAME"))
    either = f"use {header} if it is one, {origin.option('header', False)} if it is data, or put # before a title"
    return origin.error(top.line, f"it may be a header ({some_of(top.cells, 12)}): {either}{origin.owner_hint}")


def _check_is_data(top: Row, body: list[Row], origin: Origin) -> None:
    if names_columns(top.cells, origin) or _may_be_header(top, body, origin):
        raise _doubt(top, origin)
    if below := next((row for row in body[:TITLE_ROWS] if names_columns(row.cells, origin)), None):
        either = f"put # before what stands above it, or use {origin.option('header', False)} if all is data"
        raise origin.error(top.line, f"it looks like data, but {origin.unit} {below.line} may be the header: {either}")


def _may_be_header(top: Row, body: list[Row], origin: Origin) -> bool:
    """A row is plainly data if one of its ids recurs, or if they look like those below and it isn't all words."""
    choice, usual = origin.options.choice(origin.kind), enumerate(origin.id_roles, 1)
    places = [at - 1 if isinstance(at := choice.get(role), int) else number - 1 for number, role in usual]
    ids = {cell for at, cell in enumerate(top.cells) if cell and at in places}
    below = {cell for row in body for at, cell in enumerate(row.cells) if cell and at in places}
    if [*filter(None, top.cells)][:3] == ["0", "1", "2"] or top.cells == ["", "0", "1"]:  # As pandas names columns.
        return True
    if not below or ids & below:
        return False
    forms = [{(_is_value(id), bool(_has_id_mark(id))) for id in side} for side in (ids, below)]
    # Pairs to look up have no value. They need less care: a header among them is reported as unknown ids.
    may_be_names = origin.kind.value or any(origin.kind.named(role, top.cells) for role in origin.kind.ids)
    is_words = all(map(_may_be_name, ids)) and not any(map(_is_value, top.cells))
    return forms[0].isdisjoint(forms[1]) or bool(may_be_names and is_words)


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell) or bool(FLAG.fullmatch(cell))


def _skip(titles: list[Row], origin: Origin) -> int:
    """Note the titles, and return the last of their lines."""
    if texts := [" ".join(title.cells).strip() for title in titles]:
        log.info("%s: skipped the title above the table: %s.", origin.name, some_of(texts, 3))
    return titles[-1].line if titles else 0


def _titles(rows: list[Row], width: int, origin: Origin, spaced: bool) -> list[Row]:
    """The rows at the top that can't be rows of the table."""
    usual = mode(len([*filter(None, row.cells)]) for row in rows[len(rows) // 2 :])

    def is_title(row: Row, most_cells: int) -> bool:
        filled = [*filter(None, row.cells)]
        is_id = _is_value(filled[0]) or any(filled[0] in other.cells for other in rows if other is not row)
        # Split at its spaces, a title such as "Ratings by user and item" holds the usual names too.
        if is_id or (names_columns(row.cells, origin) and not (spaced and len(filled) > width)):
            return False
        if origin.owner:
            return len(filled) == 1 and (" " in filled[0] or filled[0].startswith("sep="))
        is_prose = spaced and len(filled) != width and (len(filled) > width or looks_like_number(rows[-1].cells[0]))
        return is_prose or len(filled) <= min(most_cells, usual - 1)

    # A title of several cells could be a short row, and a list's title an id, unless the header follows it.
    short = list(takewhile(lambda row: is_title(row, width), rows[:-1][:TITLE_ROWS]))
    if names_columns(rows[len(short)].cells, origin):
        return short
    return [] if origin.owner else list(takewhile(lambda row: is_title(row, 1), short))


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
