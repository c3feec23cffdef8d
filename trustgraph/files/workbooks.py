"""One sheet of an xlsx workbook as a table."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError, some_of
from trustgraph.files import limits
from trustgraph.files.header import TITLE_ROWS
from trustgraph.files.records import Records, starts_with_mark
from trustgraph.files.tables import text_table
from trustgraph.tables.kinds import plain_name
from trustgraph.tables.table import Origin, Table

log = logging.getLogger(__name__)

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>""")
_BATCH_ROWS = 20_000


def workbook_table(file: io.BufferedReader, origin: Origin) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(file, origin.name)
        file.seek(0)
        sheet = _sheet(CalamineWorkbook.from_filelike(file), origin)
    except (zipfile.BadZipFile, CalamineError, NotImplementedError, RuntimeError, UnicodeError):
        raise InputError(f"{origin.name} is cut short or damaged: fetch or save it again.") from None
    table = text_table(_records(sheet), origin)
    for role in origin.kind.ids:
        ids, codes = table.ids(role)
        rounded = f"the {role} {{}} is a number that the spreadsheet has rounded: store such ids as text"
        table.refuse(pc.match_substring_regex(ids, r"^\d\.\d{17}e\+\d+$"), ids, codes, rounded)
    return table


def _check_size(file: io.BufferedReader, name: str) -> None:
    """calamine allocates the rectangle around a sheet's cells, so one far cell in a tiny file would end the process."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name} is a zip archive, not an xlsx workbook: unpack it, or save it as xlsx or CSV.")
        size = sum(part.file_size for part in archive.infolist())
        limits.check(name, size, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked")
        for part in archive.infolist():
            with archive.open(part) as xml:
                columns, rows, tail = 0, 0, b""
                while block := xml.read(4_000_000):
                    if cells := _FILLED_CELL.findall(tail + block):
                        columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                        rows = max(rows, max(int(digits) for _, digits in cells))
                    limits.check(name, columns * rows, limits.MAX_SHEET_CELLS, "cells in a sheet")
                    tail = block[-1000:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _sheet(workbook: Any, origin: Origin) -> Any:
    """The sheet asked for, else the only one with cells, else the only one whose name or header fits the input."""
    names, kind = workbook.sheet_names, origin.kind
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if (asked := origin.options.use("sheet")) is not None:
        if asked not in names:
            raise InputError(f"{origin.name} has no sheet {asked!r}; its sheets are {some_of(names, 12)}.")
        return load(asked)
    if len(names) == 1:
        return load(names[0])
    tops = {name: list(islice(_rows(load(name)), TITLE_ROWS)) for name in names}
    filled = [name for name in names if tops[name]]
    named = [name for name in filled if plain_name(name) == kind.name]
    # Trust and distrust have the same header, so a sheet named for the one is never taken for the other.
    others = {"edges", "trust", "distrust", "ratings", "events"} - {kind.name}
    headed = [name for name in filled if plain_name(name) not in others and any(map(kind.has_ids, tops[name]))]
    for fitting in (filled or names[:1], named, headed):
        if len(fitting) == 1:
            log.info("%s: read the sheet %r.", origin.name, fitting[0])
            return load(fitting[0])
    option = origin.option("sheet", "NAME")
    raise InputError(f"{origin.name} has the sheets {some_of(filled, 12)}: choose one with {option}.")


def _rows(sheet: Any) -> Iterator[list[str]]:
    return ([_text(cell) for cell in row] for row in (sheet.iter_rows() if sheet.start else ()))


def _records(sheet: Any) -> Iterator[Records]:
    rows, line = _rows(sheet), 1
    while batch := list(islice(rows, _BATCH_ROWS)):
        cells = pa.array(list(chain.from_iterable(batch)), pa.string())
        widths = np.array([len(row) for row in batch])
        starts = np.cumsum(widths) - widths
        marked = starts_with_mark(cells.take(starts))
        records = Records(cells, np.zeros(len(cells), bool), starts, widths, line + np.arange(len(batch)), marked)
        yield records.where(records.filled_from(0))
        line += len(batch)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet keeps 15 digits. Longer numbers get a spelling by which they are known as rounded.
        return f"{cell:.17e}" if abs(cell) >= 1e15 else str(int(cell)) if cell.is_integer() else repr(cell)
    return str(cell).strip()
