"""Is a first row of unknown names a header or data? The rows below it settle that, or else the user does."""

import re
from collections import Counter
from collections.abc import Callable

from trustgraph.core.errors import InputError, some_of
from trustgraph.core.kinds import plain_name
from trustgraph.core.numbers import looks_like_number
from trustgraph.core.table import Origin
from trustgraph.core.times import looks_like_time
from trustgraph.files.records import Row


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell)


def is_header(top: Row, body: list[Row], origin: Origin) -> bool:
    if origin.options.header is not None:
        return origin.options.header
    kind, cells = origin.kind, top.cells
    places = [at for at in _id_places(origin) if 0 <= at < len(cells)]
    ids, others = [cells[at] for at in places], [cell for at, cell in enumerate(cells) if at not in places]
    pairs = [{row.cells[at] for at in places if at < len(row.cells)} - {""} for row in body]
    uses = Counter(id for pair in pairs for id in pair)

    # pandas writes 0,1,2 for columns that have no names.
    numbering = [str(at) for at in range(len(cells))]
    if cells == ["", *numbering[:-1]] or (cells == numbering and uses and not any(map(looks_like_number, uses))):
        return True
    if cells == numbering and others:
        raise _doubt(top, origin)
    if any(id in uses for id in ids):
        return False

    words = _standing_out(cells, body, is_value)
    odd_ids = (words | _standing_out(cells, body, _has_digit)).intersection(places)
    if any(map(is_value, others)):
        if len(odd_ids) == 2:
            raise _doubt(top, origin)
        return False
    has_usual_name = any(kind.named(role, cells) for role in kind.roles)
    has_own_name = any(plain_name(cell).removesuffix("id") in kind.roles for cell in cells)
    if has_own_name or (words and has_usual_name) or (len(odd_ids) == 2 and (len(body) > 2 or len(words) > 2)):
        return True
    if wrong := sorted(words.difference(places)):
        raise _doubt(top, origin, f"{some_of([cells[wrong[0]]])} is not a number, so ")
    linked = sum(any(uses[id] > 1 for id in pair) for pair in pairs)
    # Pairs to look up have no value. They need no such care: a header among them is reported as unknown ids.
    stands_alone = kind.value and linked > 0.8 * len(pairs) and not any(map(_has_digit, ids))
    if odd_ids or has_usual_name or stands_alone:
        raise _doubt(top, origin)
    return False


def _id_places(origin: Origin) -> list[int]:
    choice = origin.options.choice(origin.kind)
    return [at - 1 if isinstance(at := choice.get(role), int) else usual for usual, role in enumerate(origin.kind.ids)]


def _standing_out(cells: list[str], body: list[Row], test: Callable[[str], bool]) -> set[int]:
    """The columns whose first cell fails a test that nearly all cells below it pass."""
    failing = [at for at, cell in enumerate(cells) if cell and not test(cell)]
    below = {at: [row.cells[at] for row in body[:200] if at < len(row.cells) and row.cells[at]] for at in failing}
    return {at for at, column in below.items() if sum(map(test, column)) > 0.9 * len(column)}


def _has_digit(cell: str) -> bool:
    """True of ids such as u17 and ann@example.org, and of few column names."""
    return re.search(r"[\d@]", cell) is not None


def _doubt(top: Row, origin: Origin, reason: str = "") -> InputError:
    either = f"{origin.option('header', True)} if it is one, else {origin.option('header', False)}"
    return origin.error(top.line, f"{reason}it may be a header ({some_of(top.cells)}); use {either}")
