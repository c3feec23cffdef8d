"""What separates a file's cells: whichever mark makes its lines look most like two ids and a number."""

import re
from statistics import mode

from trustgraph.core.errors import InputError
from trustgraph.core.numbers import looks_like_number
from trustgraph.core.table import Origin
from trustgraph.files.header import TITLE_ROWS, names_columns
from trustgraph.files.records import COMMENT_MARKS

SPACES = " "
# Earlier ones win ties: ids often hold a comma or a space, and seldom a tab.
_MARKS = ("\t", ";", ",", "|", "::")
_SPELLED = {"tab": "\t", "\\t": "\t", "space": SPACES}
_QUOTED = re.compile(r'(?<![^\s,;|:])"(?>[^"]*(?:""[^"]*)*)"')
_SAMPLE_LINES = 200


def separator_of(text: str, origin: Origin) -> str:
    if (given := origin.options.separator) is not None:
        if not re.fullmatch(r'[^"\r\n\0]+', given) or (given != given.strip() and len(given) > 1):
            raise InputError(f"{given!r} can't separate cells: give a character, tab or space.")
        return _SPELLED.get(given, given)
    lines = _sample(text)
    # Titles stand at the top, so the lower half speaks for the table.
    body = lines[len(lines) // 2 :]
    marks = [mark for mark in _MARKS if 2 * sum(mark in line for line in body) >= len(body)]
    if not marks or all(_spaced_numbers(line, marks) for line in body):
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


def _fit(lines: list[str], body: list[str], mark: str, origin: Origin) -> tuple[bool, bool, bool]:
    rows = [[cell.strip() for cell in line.split(mark)] for line in body]
    width = mode(map(len, rows))
    return (
        any(names_columns(line.split(mark), origin) for line in lines[:TITLE_ROWS] if mark in line),
        2 * sum(any(map(looks_like_number, row[2:])) for row in rows) > len(rows),
        all(len(row) == width for row in rows),
    )
